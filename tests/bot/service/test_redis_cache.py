import pytest
from pydantic import SecretStr
from redis import Redis

from bot.service import redis_cache
from bot.store.senders import Senders
from tests.bot.phones import COST, PLACE


@pytest.fixture
def cached(new_line, redis):
    return lambda: new_line(redis_url=SecretStr(redis.url)).phone()


def test_a_session_comes_from_redis_and_expires_there(cached, redis, monkeypatch):
    cached().text("hours cost")
    monkeypatch.delattr(Senders, "load")
    assert COST.original.answer in cached().text("2")
    client = Redis.from_url(redis.url)
    assert [0 < client.ttl(key) <= 3600 for key in client.scan_iter()] == [True]


def test_a_stale_copy_in_redis_is_not_believed(cached, new_line):
    cached().text("hours cost")
    new_line().phone().text("hours place")  # a worker that cannot reach Redis
    assert PLACE.original.answer in cached().text("2")
    new_line().phone().text("stop")
    assert cached().text("cost") is None


def test_a_conversation_outlives_redis_which_is_used_again_once_back(cached, redis, monkeypatch):
    monkeypatch.setattr(redis_cache, "_REST_SECONDS", 0)
    phone = cached()
    phone.text("hours cost")
    redis.kill()
    assert COST.original.answer in phone.text("2")
    redis.start()
    phone.text("hours")
    assert Redis.from_url(redis.url).dbsize() == 1


def test_erasing_oneself_empties_redis(cached, redis):
    for text in ("cost", "erase", "confirm"):
        cached().text(text)
    assert Redis.from_url(redis.url).dbsize() == 0


def test_workers_share_a_seconds_count_and_keep_their_own_without_redis(cached, redis, monkeypatch):
    one, other = (cached().line.processor.redis_cache for _ in range(2))
    monkeypatch.setattr(redis_cache.time, "time", lambda: 1000.0)
    assert [one.count_this_second("x", 2), other.count_this_second("x", 3)] == [2, 5]
    redis.kill()
    assert other.count_this_second("x", 1) == 4
