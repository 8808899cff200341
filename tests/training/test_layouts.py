import csv
import json

import datasets
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageOps

from drdm_pipeline import InputError
from drdm_pipeline.training.data.deepfashion import patn_pose
from drdm_pipeline.training.data.hub import list_dataset
from drdm_pipeline.training.data.layouts import list_photos
from drdm_pipeline.training.data.listing import Pair, named_rows
from drdm_pipeline.training.data.prepare import prepare
from drdm_pipeline.training.data.store import Store


def named_pairs(path, **options):
    return [pair[:2] for pair in list_photos(path, **options).pairs]


def test_each_folder_is_an_outfit_and_loose_photos_are_unpaired(portrait, tmp_path):
    for name in ("red/a.jpg", "red/b.PNG", "blue/only.jpg", "loose.webp", ".hidden/x.jpg", "out/x.jpg"):
        portrait(0, 0, tmp_path / name)
    (tmp_path / "red/clip.mov").write_text("film")
    (tmp_path / "red/loop").symlink_to(tmp_path)
    alone = [("blue/only.jpg",) * 2, ("loose.webp",) * 2]
    paired = [("red/a.jpg", "red/b.PNG"), ("red/b.PNG", "red/a.jpg")]
    assert named_pairs(tmp_path, ignore=tmp_path / "out") == alone + paired
    assert list(list_photos(tmp_path).skipped) == ["red/clip.mov"]
    assert all(source == target for source, target in named_pairs(tmp_path, unpaired=True))


def test_a_crowded_folder_is_not_taken_for_one_outfit(tmp_path):
    (tmp_path / "all").mkdir()
    for number in range(51):
        (tmp_path / f"all/{number}.jpg").touch()
    with pytest.raises(InputError, match="51 photos are too many for one outfit"):
        list_photos(tmp_path)
    assert len(named_pairs(tmp_path, unpaired=True)) == 51


@pytest.mark.parametrize(
    "text",
    [
        "source,target\nanna0/0.png,anna0/1.png",
        "\ufeffSource, Target\r\n\r\nanna0\\0.png , anna0\\1.png\r\n,\r\n",
        'note,target,source\n"a, b","anna0/1.png",anna0/0.png,\n',
    ],
)
def test_pairs_csv_as_people_save_it(outfits, text):
    (outfits / "pairs.csv").write_bytes(text.encode())
    assert named_pairs(outfits) == named_pairs(outfits / "pairs.csv") == [("anna0/0.png", "anna0/1.png")]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"source,target\nanna0/0.png,gone.png\nanna0/0.png\n", "line 2: no such file: gone.png; .*line 3: no target"),
        (b"source,target\nanna0/0.png,anna0/1.png,anna1/0.png\n", "line 2: more cells"),
        (b"from;to\n", "line 1: the first row must be the header 'source,target'"),
        (b"source,target\n", "found no photos"),
        (b'source,target\n"open,x\n', "line 2"),
        ("source,target".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_pairs_csv_is_reported_by_name_before_training(train, outfits, tmp_path, content, reason):
    (outfits / "pairs.csv").write_bytes(content)
    with pytest.raises(SystemExit, match=f"pairs.csv.*{reason}"):
        train(tmp_path / "run", 1, "--train_data_dir", outfits / "pairs.csv")
    assert not (tmp_path / "run").exists()


CELLS = st.text(st.characters(exclude_categories=("Cs", "Cc")), min_size=1).map(str.strip).filter(bool)


@given(rows=st.lists(st.lists(CELLS, min_size=2, max_size=2)))
def test_any_names_survive_a_table(tmp_path_factory, rows):
    path, problems = tmp_path_factory.getbasetemp() / "names.csv", []
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("source", "target"), *rows])
    assert [cells for _, cells in named_rows(path, ("source", "target"), problems)] == rows
    assert not problems


@given(
    name=st.sampled_from(["pairs.csv", "train_pairs.txt", "fasion-resize-pairs-train.csv"]),
    header=st.sampled_from([b"", b"source,target\n", b"from,to\n"]),
    body=st.binary(max_size=40) | st.text(',"\n\r/.a\0 ', max_size=20).map(str.encode),
)
def test_a_table_of_nonsense_gives_an_input_error(tmp_path_factory, name, header, body):
    folder = tmp_path_factory.mktemp("nonsense")
    (folder / name).write_bytes(header + body)
    with pytest.raises(InputError):
        list_photos(folder)


@given(st.lists(st.tuples(st.integers(-1, 175), st.integers(-1, 255)), min_size=18, max_size=18))
def test_patn_keypoints_are_y_before_x(points):
    pose = patn_pose(json.dumps([y for _, y in points]), json.dumps([x for x, _ in points]))
    assert pose.keypoints.tolist() == [[0, 0, 0] if -1 in point else [*point, 1] for point in points]


@given(st.text('[]{}"1.,-e nul', max_size=30))
def test_other_text_is_not_patn_keypoints(text):
    with pytest.raises(InputError, match="two lists of 18"):
        patn_pose(text, text)


def joints_of(people, outfit, view):
    keypoints = people.keypoints[outfit, view].numpy()
    return np.where(keypoints[:, 2:] > 0, keypoints[:, :2].round(), -1).astype(int)


def write_patn(root, people, portrait, spelling, suffix, zoom):
    for outfit, split in enumerate(("train", "test")):
        names = [f"fashionMENTees_Tanksid0000008{outfit}01_{view}front.jpg" for view in range(2)]
        rows = ["name:keypoints_y:keypoints_x"]
        (root / f"{split}{suffix}").mkdir(parents=True)
        for view, name in enumerate(names):
            portrait(outfit, view).resize((176 * zoom, 256 * zoom)).save(root / f"{split}{suffix}" / name)
            x, y = joints_of(people, outfit, view).T.tolist()
            rows.append(f"{name}: {y}: {x}")
        (root / f"{spelling}-resize-annotation-{split}.csv").write_text("\n".join(rows))
        (root / f"{spelling}-resize-pairs-{split}.csv").write_text("from,to\n" + ",".join(names))


def write_nted(root, people, portrait):
    for outfit, split in enumerate(("train", "test")):
        stems = [f"MEN/Denim/id_0000008{outfit}/01_{view}_front" for view in range(2)]
        for view, stem in enumerate(stems):
            for folder in ("img", "pose"):
                (root / folder / stem).parent.mkdir(parents=True, exist_ok=True)
            ImageOps.expand(portrait(outfit, view), (40, 0), "white").save(root / f"img/{stem}.png")
            joints = joints_of(people, outfit, view)
            np.savetxt(root / f"pose/{stem}.txt", np.where(joints < 0, -1, joints + np.array([40, 0])))
        (root / f"{split}_pairs.txt").write_text(f"img/{stems[1]}.jpg,img/{stems[0]}.jpg\n")


@pytest.mark.parametrize("layout", ["patn", "cfld", "nted"])
def test_deepfashion_keeps_its_splits_directions_and_keypoints(people, portrait, annotator, train, tmp_path, layout):
    root, store = tmp_path / "deepfashion", Store(tmp_path / "dataset")
    if layout == "nted":
        write_nted(root, people, portrait)
    else:
        write_patn(root, people, portrait, *{"patn": ("fasion", "", 1), "cfld": ("fashion", "_highres", 2)}[layout])
    assert prepare(list_photos(root), store.folder, annotator).pairs == {"train": 1, "test": 1}
    for outfit, split in enumerate(("train", "test")):
        for view, column in enumerate(("source", "target")):
            person, joints = store.person(store.pairs(split)[0][column]), joints_of(people, outfit, view)
            zoom, seen = person.image.height / 256, joints[:, 0] >= 0
            assert person.image.width / zoom == 176
            np.testing.assert_allclose(person.pose.points[seen] / zoom, joints[seen], atol=0.01)
            assert person.pose.seen.tolist() == seen.tolist()
            difference = np.asarray(person.image.resize((176, 256)), float) - np.asarray(portrait(outfit, view))
            assert np.abs(difference).mean() < 5
    card = (train(tmp_path / "run", 1, "--train_data_dir", store.folder) / "README.md").read_text()
    assert "non-commercial" in card


def test_deepfashions_missing_and_broken_files_are_named(people, portrait, tmp_path):
    write_nted(tmp_path / "nted", people, portrait)
    (tmp_path / "nted/pose/MEN/Denim/id_00000080/01_0_front.txt").unlink()
    with pytest.raises(InputError, match=r"train_pairs.txt, line 1: .*01_0_front.txt: no such file"):
        list_photos(tmp_path / "nted")
    write_patn(tmp_path / "patn", people, portrait, "fasion", "", 1)
    with (tmp_path / "patn/fasion-resize-annotation-test.csv").open("a") as file:
        file.write("\nx.jpg:[1]:[2]")
    with pytest.raises(InputError, match=r"annotation-test.csv, line 4: expected two lists"):
        list_photos(tmp_path / "patn")


def test_deepfashion_without_lists_pairs_only_one_colourway(portrait, tmp_path):
    names = [f"img/MEN/Denim/id_00000080/{name}.jpg" for name in ("01_1_front", "01_3_back", "02_1_front")]
    for name in names:
        portrait(0, 0, tmp_path / name)
    listing = list_photos(tmp_path)
    assert listing.origin == "deepfashion"
    assert listing.pairs == [Pair(names[0], names[1]), Pair(names[1], names[0]), Pair(names[2], names[2])]


def test_a_datasets_image_folder(portrait, annotator, tmp_path):
    rows = []
    for outfit in range(2):
        for view in range(2):
            portrait(outfit, view, tmp_path / f"photos/train/{outfit}{view}.png")
            rows.append({"source_file_name": f"{outfit}{view}.png", "target_file_name": f"{outfit}{1 - view}.png"})
    (tmp_path / "photos/train/metadata.jsonl").write_text("\n".join(map(json.dumps, rows)))
    report = prepare(list_photos(tmp_path / "photos"), tmp_path / "dataset", annotator, test_fraction=0.5)
    assert (report.annotated, report.pairs) == (4, {"train": 2, "test": 2})


def test_a_dataset_of_single_pictures_keeps_its_splits_and_skips_empty_cells(portrait, annotator, tmp_path):
    (tmp_path / "tables").mkdir()
    for split, images in {"train": [portrait(0, 0), None, portrait(1, 0)], "validation": [portrait(2, 0)]}.items():
        datasets.Dataset.from_dict({"image": images}).to_parquet(tmp_path / f"tables/{split}.parquet")
    report = prepare(list_dataset(str(tmp_path / "tables")), tmp_path / "dataset", annotator)
    assert report.pairs == {"train": 2, "test": 1}
    assert report.skipped == {"train[1].image": "the cell is empty"}


@pytest.mark.parametrize(
    "text",
    [
        "source;target\r\na,1.png;b.png\r\n",
        '"source";"target"\n"a,1.png";"b.png"\n',
        "source\ttarget\na,1.png\tb.png\n",
        'sep=,\nSpring range,\n\nsource,target\n"a,1.png",b.png\n',
    ],
)
def test_pairs_as_spreadsheets_save_them(tmp_path, text):
    for name in ("a,1.png", "b.png"):
        (tmp_path / name).touch()
    (tmp_path / "pairs.csv").write_text(text)
    assert [(pair.source, pair.target) for pair in list_photos(tmp_path).pairs] == [("a,1.png", "b.png")]
