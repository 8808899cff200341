import html
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from drdm_pipeline.training.card import CardFacts, DataSource, as_text, model_card
from drdm_pipeline.training.describing import shareable_command
from drdm_pipeline.training.options import parse_options

FACTS = CardFacts("DRDM", "the denoiser", [DataSource("rendered")], ["train"], "1 x CPU", 7200, 2000, 128_000)


def test_the_card_gives_data_licence_consent_and_cost():
    card = model_card(FACTS)
    assert card.data.license == "apache-2.0"
    for fact in (
        "Rendered people",
        "only with their consent",
        "## Limits",
        "| 2,000 | 128,000 | 2.0 hours | 1 x CPU |",
    ):
        assert fact in card.text


def test_only_weights_that_saw_no_real_person_are_called_apache():
    for kind in ("photos", "deepfashion", "hub", "model"):
        card = model_card(replace(FACTS, data=[*FACTS.data, DataSource(kind)]))
        assert card.data.license == "other"
        assert "So are these weights" not in card.text


def test_the_card_remembers_data_from_before_a_resume(train, dataset, tmp_path):
    first = train(tmp_path / "first", 1, "--train_data_dir", dataset)
    second = train(tmp_path / "second", 2, "--resume_from_checkpoint", first / "checkpoint-1")
    card = (second / "README.md").read_text()
    assert "own photos (6 pairs)" in card
    assert "Rendered people" in card


@given(st.text(st.characters(exclude_categories=("C",))) | st.just("a\n# b ![c](d) <img> {{ 7*7 }} | `e` _f_"))
def test_a_users_text_stays_text(text):
    escaped = as_text(text)
    assert not set(escaped) & set("<>[]*_`|\\{}\n:")
    assert html.unescape(escaped) == " ".join(text.split())
    card = model_card(replace(FACTS, name=text, repo_id=text, data=[DataSource("hub", text)], command=["a", text]))
    assert len(card.text.splitlines()) == len(model_card(replace(FACTS, data=[DataSource("hub")])).text.splitlines())


def test_the_command_can_be_run_again_and_has_no_paths(tmp_path):
    settings = ["--no-use_ema", "--learning_rate", "1e-4", "--no_aligner", "--config", "unet.widths=[32, 32, 32]"]
    paths = ["--train_data_dir", "anna", "--pretrained_model_name_or_path", str(tmp_path), "--output_dir", "anna"]
    words = shareable_command(parse_options(settings + paths))
    placeholders = ["--train_data_dir", "PHOTOS", "--pretrained_model_name_or_path", "MODEL", "--output_dir", "DIR"]
    assert parse_options(words[3:]) == parse_options(settings + placeholders)
