"""What is kept on disk: recordings, learners and the home folder."""
