import re
from base64 import b64decode
from io import BytesIO
from threading import Thread
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from PIL import Image

from drdm_pipeline import InputError
from drdm_pipeline.cli import main
from drdm_pipeline.evaluation.folders import OutputFolder
from drdm_pipeline.evaluation.pairs import PairSet
from drdm_pipeline.evaluation.protocols import protocol_named
from drdm_pipeline.evaluation.studies.ballots import Poll
from drdm_pipeline.evaluation.studies.poll_server import PollServer
from drdm_pipeline.evaluation.studies.votes import Vote, append_vote, read_votes, tally

visit = build_opener(ProxyHandler({})).open


@pytest.fixture
def poll_for(pairs, outputs, tmp_path):
    black, pair_set = tmp_path / "blackened", PairSet(pairs)
    black.mkdir()
    for file in outputs.iterdir():
        Image.new("RGB", (20, 30)).save(black / file.name)
    models = {"faithful": OutputFolder(outputs, pair_set), "blackened": OutputFolder(black, pair_set)}
    return lambda votes: Poll(pair_set, models, protocol_named(None), votes)


@pytest.fixture
def server(poll_for, tmp_path):
    with PollServer(poll_for(tmp_path / "votes.jsonl")) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_blind_votes_go_to_the_picture_that_was_chosen(server, tmp_path, drdm):
    sides = set()
    for _ in range(5):
        reply = visit(server.url)
        while token := re.search(r'name="token" value="(.+?)"', page := reply.read().decode()):
            assert not re.search("faithful|blackened|outputs", page)
            left, right = (Image.open(BytesIO(b64decode(each))) for each in re.findall('base64,(.+?)"', page)[2:])
            assert left.size == right.size
            sides.add(side := "left" if left.getbbox() else "right")
            for _double_click in range(2):
                reply = visit(reply.url, f"token={token[1]}&choice={side}".encode())
    assert sides == {"left", "right"}
    assert len({vote[:3] for vote in read_votes(tmp_path / "votes.jsonl")}) == 30
    (match,) = drdm("study", "tally", tmp_path / "votes.jsonl", metrics=None)["matches"]
    assert [match[key] for key in ("model", "wins", "losses", "voters")] == ["blackened", 0, 30, 5]


def test_looking_casts_no_vote(server, tmp_path, capsys):
    visit(visit(server.url).url, b"token=stale&choice=left")
    assert main(["study", "tally", str(tmp_path / "votes.jsonl")]) == 0
    assert capsys.readouterr().out == "No votes have been cast.\n"


def test_only_this_machine_is_served(server):
    assert server.server_address[0] == "127.0.0.1"
    with pytest.raises(HTTPError, match="403"):
        visit(Request(server.url, headers={"Host": "elsewhere.invalid"}))
    with pytest.raises(HTTPError, match="404"):
        visit(server.url + "pairs.csv")


def test_another_file_is_not_added_to(poll_for, pairs):
    with pytest.raises(InputError, match="line 1 is not a vote"):
        poll_for(pairs)


def test_the_tally_leaves_ties_out_of_the_share(tmp_path):
    path = tmp_path / "votes.jsonl"
    for choice in ["left"] * 8 + ["right"] * 2 + ["tie"] * 3:
        append_vote(path, Vote("someone", "s", "t", "a", "b", choice))
        path.write_text(path.read_text().rstrip())
    (match,) = tally(read_votes(path))
    assert match["ties"] == 3
    assert match["share"] == pytest.approx({"mean": 0.8, "low": 0.490, "high": 0.943, "count": 10}, abs=1e-3)
