from contextlib import closing

import pytest

from app.db.database import Database, LockHeldError
from tests.support.harness import on_both_databases

pytestmark = on_both_databases


def test_a_second_run_is_refused_until_the_first_ends(harness):
    with closing(Database.connect(harness.settings)) as other:
        with other.lock("run", wait=False), pytest.raises(LockHeldError):
            harness.collect()
        assert harness.gdelt.requests == []
    harness.collect()
    assert len(harness.gdelt.requests) == 4


def test_a_lock_is_exclusive_while_held_and_free_immediately_after_release(harness):
    with closing(Database.connect(harness.settings)) as other:
        for holder, contender in [(harness.database, other), (other, harness.database)] * 50:
            with holder.lock("run", wait=False), pytest.raises(LockHeldError), contender.lock("run", wait=False):
                pass
