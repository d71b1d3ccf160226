"""Real processes that race, die, stop and run out of room."""

import signal

import pytest

from gitmem.log.verify import verify
from logs import line, lines

pytestmark = pytest.mark.filterwarnings("ignore::gitmem.base.errors.GitmemWarning")


def assert_recovers(bare, expected):
    bare.log.append([b'"next"'])
    found, warned = bare.read()
    assert (list(found.values()), warned) == ([*expected, b'"next"'], [])
    assert verify(bare.store).damage == []
    assert all(name.startswith("damaged/") or name.endswith(".zst") for name in bare.files())
    assert bare.files("overflow/*") == {}


def overflow(bare, many):
    with bare.store.lock("log", 0):
        assert bare.log.append(many, timeout=0) is None


def test_eight_writers_some_killed(bare):
    code = """
writer.SEAL_AT, writer.SEGMENT_BYTES = 16, 4000
for n in range(int(sys.argv[3])):
    line = b'"%s-%d-%s"' % (sys.argv[2].encode(), n, os.urandom(20).hex().encode())
    seq = log.append([line], timeout=0 if n % 5 == 0 else 30)
    os.write(1, b"%r %s\\n" % (seq, line))
"""
    writers = [bare.start(code, n, 500 if n < 4 else 50) for n in range(8)]
    acknowledged = []
    for n, victim in enumerate(writers[:4]):
        for _ in range(10 + 5 * n):
            acknowledged.append(victim.stdout.readline())
            if n == 0:  # so far, only frames that are being written can look torn
                assert bare.read()[1] == []
        victim.kill()
    for process in writers:
        with process:
            acknowledged += process.stdout.readlines()
    assert [process.returncode for process in writers[4:]] == [0] * 4

    bare.log.append([b'"last"'])
    found, warned = bare.read()
    assert (len(set(found.values())), warned, verify(bare.store).damage) == (len(found), [], [])
    for seq, each in map(bytes.split, acknowledged):
        assert each in found.values() if seq == b"None" else found[int(seq)] == each


@pytest.mark.parametrize(
    ("point", "kept"),
    [("append-locked", []), ("append-written", [b"1"]), ("append-synced", [b"1"])],
)
def test_a_kill_in_append(bare, point, kept):
    bare.log.append([b"0"])
    bare.run("log.append([b'1'])", crash_at=point)
    assert_recovers(bare, [b"0", *kept])


@pytest.mark.parametrize("point", ["seal-packed", "seal-written", "seal-renamed"])
def test_a_kill_in_seal(bare, point):
    bare.append_each(lines(0, 8))
    bare.run("writer.SEAL_AT = 8; log.append([b'1'])", crash_at=point)
    assert_recovers(bare, lines(0, 8))


@pytest.mark.parametrize("point", ["seal-written", "segment-begun", "append-written"])
def test_a_kill_in_beginning_a_segment(bare, point):
    bare.log.append(lines(0, 2000))
    bare.run("writer.SEGMENT_BYTES = 1000; log.append([b'1'])", crash_at=point)
    assert verify(bare.store).damage == []
    assert_recovers(bare, lines(0, 2000))


def test_a_kill_at_damage_set_aside(bare):
    bare.log.append([b"0"])
    with bare.segments()[0].open("ab") as file:
        file.write(b"torn")
    bare.run("log.append([b'1'])", crash_at="damage-set-aside")
    assert_recovers(bare, [b"0"])
    assert list(bare.files("damaged/*").values()) == [b"torn"]


def test_a_kill_at_overflow_written(bare):
    with bare.store.lock("log", 0):
        bare.run("log.append([b'0'], timeout=0)", crash_at="overflow-written")
    assert_recovers(bare, [b"0"])


@pytest.mark.parametrize(
    "point", ["absorb-claimed", "append-written", "absorb-appended", "absorb-removed"]
)
def test_a_kill_in_absorb(bare, point):
    bare.log.append([b"1"])
    overflow(bare, [b"1", b"1", b"2"])
    overflow(bare, [b"1"])
    bare.run("log.absorb()", crash_at=point)
    assert_recovers(bare, [b"1", b"1", b"1", b"2", b"1"])


def test_an_absorb_that_is_torn_twice_takes_each_line_once(bare):
    overflow(bare, lines(0, 4000))
    for _ in range(2):
        bare.run("log.absorb()", crash_at="append-written")
        (segment,) = bare.segments()
        segment.write_bytes(segment.read_bytes()[: bare.pieces()[-2].offset + 100])
    assert_recovers(bare, lines(0, 4000))


def test_a_damaged_overflow_file_is_set_aside(bare):
    overflow(bare, lines(0, 2000))
    (file,) = bare.root.glob("overflow/*")
    file.write_bytes(cut := file.read_bytes()[:-1])
    bare.log.absorb()
    assert list(bare.files("damaged/*").values()) == [cut]
    assert 1000 < bare.log.end() < 2000
    assert_recovers(bare, lines(0, bare.log.end()))


def test_an_abandoned_overflow_scratch_file_goes(bare):
    overflow(bare, [b"0"])
    (bare.root / "overflow" / f"{1:020d}-00.zst.00.tmp").write_bytes(b"half")
    assert_recovers(bare, [b"0"])


def test_a_stopped_holder_holds_nobody_up(bare):
    bare.log.append([line(0)])
    code = "with store.lock('log', 0): print(flush=True); time.sleep(60)"
    with bare.start(code) as holder:
        try:
            holder.stdout.readline()
            holder.send_signal(signal.SIGSTOP)
            assert bare.log.append(lines(1, 3), timeout=0.05) is None
            bare.log.absorb()
            assert bare.read() == ({0: line(0)}, [])
        finally:
            holder.kill()
    bare.log.absorb()
    assert bare.log.end() == 3
    assert_recovers(bare, lines(0, 3))


FULL = """
import resource
from gitmem.base.errors import GitmemError
resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))
writer.SEAL_AT = {seal_at}
try:
    log.append([os.urandom(20).hex().encode() for _ in range(3000)], timeout=0)
except GitmemError as error:
    print(error)
"""


@pytest.mark.parametrize("room", [-100, 0, 10, 100, 30_000])
@pytest.mark.parametrize("seal_at", [4, 100])
def test_a_failed_write_is_taken_back(bare, room, seal_at):
    bare.append_each(lines(0, 4))
    code = FULL.format(limit=bare.log.size() + room, seal_at=seal_at)
    assert bare.run(code).endswith("File too large\n")
    assert bare.read() == (dict(enumerate(lines(0, 4))), [])
    assert_recovers(bare, lines(0, 4))
    assert bare.files("damaged/*") == {}


def test_numbers_that_a_reader_may_have_seen_are_not_reused(bare):
    bare.run(FULL.format(limit=30_000, seal_at=100))
    assert bare.log.append([b"0"]) == 3000


def test_a_failed_overflow_write_raises(bare):
    with bare.store.lock("log", 0):
        assert "File too large" in bare.run(FULL.format(limit=100, seal_at=100))
    assert_recovers(bare, [])
