"""The running server, without a browser."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import numpy as np
import psutil
import pytest
import torch
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from studio.driver import PATIENCE

from drdm_pipeline import Pose
from drdm_pipeline.formats.provenance import SOURCE_TYPE


@pytest.fixture
def call(studio, tmp_path):
    """Each call is a new visitor's."""

    def predict(endpoint, *files, **options):
        client = Client(studio.address, verbose=False, download_files=tmp_path, analytics_enabled=False)
        try:
            given = [file if isinstance(file, dict) else handle_file(file) for file in files]
            return Path(client.submit(*given, api_name=endpoint, **options).result(PATIENCE))
        finally:
            client.close()

    return predict


def assert_same_picture(file, picture):
    """Not to the last bit, since the server may run on another number of threads."""
    assert np.abs(np.asarray(Image.open(file), float) - np.asarray(picture)).mean() < 0.05


@pytest.mark.parametrize("kind", ["photo", "json", "skeleton"])
def test_generate_takes_two_files_and_gives_the_pipelines_picture(call, bundled, me, examples, tmp_path, kind):
    pose = {"photo": examples / "dancer.jpg", "json": tmp_path / "pose.json", "skeleton": tmp_path / "pose.png"}[kind]
    Pose.named("waving").save(tmp_path / "pose.json")
    Pose.named("waving").draw().save(tmp_path / "pose.png")
    file = call("/generate", examples / "me.jpg", pose)
    assert_same_picture(file, bundled(me, pose, generator=torch.Generator().manual_seed(0)).images[0])
    assert SOURCE_TYPE.encode() in file.read_bytes()


def test_swap(call, bundled, me, friend, examples):
    file = call("/swap", examples / "me.jpg", examples / "friend.jpg", part="lower", seed=5)
    assert_same_picture(
        file, bundled(me, parts={"lower": friend}, generator=torch.Generator().manual_seed(5)).images[0]
    )


def test_errors_name_the_file_but_not_where_it_lies(call, studio, examples, tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(AppError, match=r"^notes\.txt: not a picture"):
        call("/generate", tmp_path / "notes.txt", examples / "dancer.jpg")
    with pytest.raises(AppError, match="face"):
        call("/swap", examples / "me.jpg", examples / "friend.jpg", part="face")
    with pytest.raises(AppError, match="addresses are not fetched"):
        call("/generate", examples / "me.jpg", handle_file(f"{studio.address}pose.jpg"))


def test_eight_visitors_at_once_each_get_their_own_picture(call, me, tmp_path):
    """Their files all have the same name, and differ in the colour of one corner."""
    Pose.named("standing").save(tmp_path / "pose.json")
    colours = [(30 * number, 250 - 30 * number, 90) for number in range(8)]

    def corner_of_result(number):
        photo = me.image.reduce(2)
        photo.paste(colours[number], (0, 0, 24, 24))
        (tmp_path / str(number)).mkdir()
        photo.save(tmp_path / str(number) / "me.png")
        return Image.open(call("/generate", tmp_path / str(number) / "me.png", tmp_path / "pose.json")).getpixel((4, 4))

    with ThreadPoolExecutor(8) as visitors:
        assert list(visitors.map(corner_of_result, range(8))) == colours


def test_it_is_private_by_default(studio, examples):
    connections = psutil.Process(studio.process.pid).net_connections()
    assert {end.ip for link in connections for end in (link.laddr, link.raddr) if end} == {"127.0.0.1"}
    assert all(link.type == socket.SOCK_STREAM for link in connections)

    config = json.load(urlopen(f"{studio.address}config"))
    assert not config["analytics_enabled"] and not config["run_history"]
    assert config["max_file_size"] == 30 * 2**20
    assert set(json.load(urlopen(f"{studio.address}gradio_api/info"))["named_endpoints"]) == {"/generate", "/swap"}
    with pytest.raises(HTTPError, match="403"):
        urlopen(f"{studio.address}gradio_api/file={examples / 'me.jpg'}")
