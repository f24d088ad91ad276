import json

from termweave.backends.leca import LecaBackend
from termweave.files import write_lines
from termweave.formats.term_lists import write_term_list
from termweave.stages.translate import translate_split


def test_systems_make_their_drafts_once_and_translate_as_alone(
    toy, model_files, tmp_path, monkeypatch
):
    sources, _, terms = zip(*toy.pairs(30, "shared"), strict=True)
    write_lines(tmp_path / "src", sources)
    write_term_list(tmp_path / "dic", terms)
    translate, sizes = LecaBackend.translate, []

    def counted(self, segments, beam):
        sizes.append(len(segments))
        return translate(self, segments, beam)

    def run(system, drafts, model=model_files):
        outputs = [tmp_path / name for name in ("txt", "jsonl", "json")]
        translate_split(model, system, tmp_path / "src", tmp_path / "dic", *outputs, drafts)
        assert json.loads(outputs[2].read_text())["seconds"] > 0
        return outputs[1].read_text()

    systems = "leca", "leca+search", "leca+mslevt", "mslevt"
    alone = [run(system, None) for system in systems]
    monkeypatch.setattr(LecaBackend, "translate", counted)
    assert [run(system, tmp_path / "drafts") for system in systems] == alone
    assert sizes.count(len(set(zip(sources, map(tuple, terms), strict=True)))) == len(sizes) == 1
