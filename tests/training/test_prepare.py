import argparse
import csv
import json
import shutil

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from drdm_pipeline import InputError
from drdm_pipeline.cli import prepare as command
from drdm_pipeline.models.grids import resample
from drdm_pipeline.training.data.layouts import list_photos
from drdm_pipeline.training.data.listing import Pair
from drdm_pipeline.training.data.photographed import PhotographedPairs
from drdm_pipeline.training.data.prepare import prepare
from drdm_pipeline.training.data.rendered import as_batch
from drdm_pipeline.training.data.splits import held_out, outfits_of
from drdm_pipeline.training.data.store import FORMAT_VERSION, MANIFEST, Store
from drdm_pipeline.training.data.stream import Stream
from drdm_pipeline.training.seeds import shuffled

SIZE, CPU = (48, 64), torch.device("cpu")


def run_command(*words):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(map(str, words)))


def warp_error(batch):
    """Between the target and the source moved by the flow, where the source shows it; in levels of 255."""
    error = (resample(batch.image[:, 0], batch.flow) - batch.image[:, 1]).abs().mean(1)
    return error[batch.visible].mean()


def test_the_command_lists_what_it_skips_and_keeps_no_metadata(examples, tmp_path, capsys):
    photos, store = tmp_path / "photos", Store(tmp_path / "photos/dataset")
    photos.mkdir()
    exif = Image.Exif()
    exif[0x013B] = "Anna Artist"
    Image.open(examples / "me.jpg").save(photos / "me.jpg", exif=exif)
    Image.new("RGB", (200, 300), "grey").save(photos / "wall.png")
    (photos / "cut.jpg").write_bytes((examples / "friend.jpg").read_bytes()[:3000])
    assert run_command(photos, "-o", store.folder, "--resolution", 200) == 0

    reasons = dict(csv.reader((store.folder / "skipped.csv").read_text().splitlines()[1:]))
    assert reasons.keys() == {"cut.jpg", "wall.png"}
    assert reasons["wall.png"] == "found nobody in this picture"
    assert reasons["cut.jpg"].startswith("the picture is damaged")
    assert "skipped wall.png: found nobody" in capsys.readouterr().out
    (row,) = store.pairs("train")
    assert b"Anna" not in store.files(row["source"])[0].read_bytes()
    rows = store.person(row["source"]).parsing.any(1).sum()
    assert 170 < rows <= 202


def test_preparing_resumes_and_redoes_only_what_changed(outfits, annotator, portrait, tmp_path, monkeypatch):
    folder, write_person, written = tmp_path / "dataset", Store.write_person, []

    def write_three(store, key, person):
        if len(written) == 3:
            raise KeyboardInterrupt
        written.append(write_person(store, key, person))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Store, "write_person", write_three)
        prepare(list_photos(outfits), folder, annotator)
    with pytest.raises(InputError, match="not fully prepared"):
        Store(folder).pairs("train")
    report = prepare(list_photos(outfits), folder, annotator)
    assert (report.reused, report.annotated) == (3, 5)
    portrait(0, 0).rotate(3).save(outfits / "anna0/0.png")
    report = prepare(list_photos(outfits), folder, annotator)
    assert (report.reused, report.annotated) == (7, 1)


def test_no_photo_is_in_both_splits_even_if_copied_to_another_folder(outfits, annotator, tmp_path):
    shutil.copy(outfits / "anna0/0.png", outfits / "anna1/copy.png")
    store = Store(tmp_path / "dataset")
    prepare(list_photos(outfits), store.folder, annotator, test_fraction=0.34)
    train, test = (store.pairs(split) for split in ("train", "test"))
    assert (len(set(train["outfit"])), len(set(test["outfit"]))) == (2, 1)
    assert not {*train["source"], *train["target"]} & {*test["source"], *test["target"]}


@given(st.lists(st.tuples(*[st.sampled_from("abcdefghij")] * 2), min_size=1), st.floats(0, 1))
def test_paired_photos_share_an_outfit_and_some_outfit_is_trained_on(pairs, fraction):
    outfits = outfits_of(Pair(*pair) for pair in pairs)
    assert all(outfits[source] == outfits[target] for source, target in pairs)
    assert outfits == outfits_of(Pair(*pair) for pair in reversed(pairs))
    assert held_out(set(outfits.values()), fraction) < set(outfits.values())


def test_a_folder_in_use_is_not_prepared_into(outfits, annotator):
    with pytest.raises(InputError, match="not a prepared dataset"):
        prepare(list_photos(outfits), outfits / "anna0", annotator)
    assert len(list((outfits / "anna0").iterdir())) == 2


def test_a_broken_or_newer_dataset_is_reported_before_training(train, dataset, tmp_path):
    def refused(reason):
        with pytest.raises(SystemExit, match=reason):
            train(tmp_path / "run", 1, "--train_data_dir", dataset)

    parsing = Store(dataset).files(Store(dataset).pairs("train")[0]["source"])[1]
    parsing.unlink()
    refused(f"train.jsonl, row 1: no such file: .*{parsing.name}")
    (dataset / "train.jsonl").write_text(json.dumps({"source": "../x", "target": "../x", "outfit": ""}))
    refused("row 1: '../x' is not a photo's key")
    (dataset / MANIFEST).write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    refused("upgrade DRDM")


def test_an_unpaired_photo_gives_a_pair_with_true_flow(outfits, annotator, tmp_path):
    store = Store(tmp_path / "dataset")
    prepare(list_photos(outfits, unpaired=True), store.folder, annotator)
    pairs = PhotographedPairs(store, store.pairs("train"), (176, 256), seed=0)
    for position in range(3):
        batch = pairs[position]
        assert batch.has_flow.all()
        assert warp_error(batch) < 0.3 * (batch.image[:, 0].float() - batch.image[:, 1]).abs().mean()


@pytest.mark.parametrize("swapped", [False, True])
def test_a_rendered_pair_has_the_targets_flow_either_way_round(people, swapped):
    batch = as_batch(people, swapped=swapped)
    assert torch.equal(batch.image[:, 0], people.image[:, int(swapped)])
    assert warp_error(batch) < 0.5 * warp_error(batch._replace(flow=people.flow[:, int(swapped)]))


def test_processes_share_out_each_epoch(dataset):
    store = Store(dataset)
    photos = PhotographedPairs(store, store.pairs("train"), SIZE, seed=0)
    streams = [Stream(SIZE, 3, 0, photos, 1.0, rank, 2) for rank in range(2)]
    epochs = [[pair.numpy().tobytes() for stream in streams for pair in stream[i][0].image] for i in range(2)]
    assert len(set(epochs[0])) == len(photos) == 6
    assert epochs[0] != epochs[1]
    assert sorted(epochs[0]) == sorted(epochs[1])


def test_a_mixture_keeps_its_proportion(dataset):
    store = Store(dataset)
    photos = PhotographedPairs(store, store.pairs("train"), SIZE, seed=0)
    batches = Stream(SIZE, 2, 0, photos, real_fraction=0.25).batches(0, CPU)
    assert [next(batches).has_flow.tolist() for _ in range(4)] == [[True, True], [False, True]] * 2


@given(st.integers(1, 200), st.integers(0, 2**40))
def test_shuffling_is_a_permutation(length, seed):
    assert sorted(shuffled(index, length, seed) for index in range(length)) == list(range(length))
