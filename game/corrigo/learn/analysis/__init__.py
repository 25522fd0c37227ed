"""What a policy does: its troubles, covariate shift, saliency and open-loop error."""
