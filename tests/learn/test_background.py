import time
from contextlib import closing

from corrigo.learn.background import Background, Job
from corrigo.store.design import Design
from corrigo.store.folder import Folder
from tests.helpers import demonstration


def finish(background):
    news, deadline = [], time.monotonic() + 120
    while background.jobs and time.monotonic() < deadline:
        news += background.poll()
        time.sleep(0.02)
    return news


def test_the_trainer_survives_being_killed_and_a_bad_file_and_skips_old_labels(home, oval):
    folder = Folder(home, "x")
    folder.create(Design())
    folder.add_recording(demonstration(home.recordings, oval, 20))
    with closing(Background()) as background:
        background.submit(Job(folder, "bc", 0))
        background._process.kill()
        news = finish(background)
        assert "restarted" in news[0].message
        assert [n.kind for n in news[1:]] == ["trained", "examined", "done"]

        background.submit(Job(Folder(home, "missing"), "bc", 0))
        background.submit(Job(folder, "bc", 0))
        assert [n.kind for n in finish(background)] == ["error", "done"]
    assert [r.exam.tracks for r in folder.read().rounds] == [("oval",)]
