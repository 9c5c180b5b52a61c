"""Differences between the types of two files."""

import pytest

from tests.support.inspector.changes import build_changes
from tests.support.inspector.layouts import ask, build_with_gcc, by_name, object_of, sample
from tests.support.programs import relinfo, run

VERDICTS = ("added", "removed", "changed", "moved")


def versions():
    return sample("versions.c").full, sample("versions.c", "x86_64", "-DLATER").full


def names(answer):
    return [[entry["name"] for entry in answer[verdict]] for verdict in VERDICTS]


def test_an_inserted_member_is_added_and_those_after_it_only_moved():
    assert names(ask("diff", *versions(), "struct/device")) == [
        ["inserted"],
        ["version.dropped"],
        ["retyped", "widened"],
        ["pushed", "number", "letter", "version", "version.major", "after"],
    ]


def test_a_change_says_what_differs():
    changed = by_name(ask("diff", *versions(), "device")["changed"])
    assert changed["retyped"] == {
        "name": "retyped",
        "from": {"type": "int", "offset": 16, "size": 4},
        "to": {"type": "unsigned int", "offset": 20, "size": 4},
        "differences": ["type", "offset"],
    }
    assert changed["widened"]["differences"] == ["bit_size", "offset"]


def test_an_enumerator_that_was_pushed_along_is_only_moved():
    answer = ask("diff", *versions(), "enum", "state")
    assert names(answer) == [["WAITING"], [], ["BROKEN"], ["BUSY"]]


def test_cpus_of_different_word_size():
    answer = ask("diff", versions()[0], sample("versions.c", "arm").full, "steady")
    assert names(answer) == [[], [], ["word", "pointer"], ["half"]]
    assert (answer["from"]["size"], answer["to"]["size"]) == (24, 12)


def test_byte_order_alone_is_no_difference():
    assert ask("diff", versions()[0], sample("versions.c", "s390x").full, "device")["identical"]


def test_the_compilers_spelling_of_integers_is_no_difference(tmp_path):
    from_gcc = build_with_gcc(tmp_path / "versions.so", "versions.c")
    assert ask("diff", versions()[0], from_gcc, "steady")["identical"]


def test_a_class_that_one_side_only_declares_has_not_changed_its_size(tmp_path):
    source = "struct keyed { virtual void f(); }; struct s { keyed k; } s;"
    declared = object_of(tmp_path / "a.o", source, "clang-19", "-xc++")
    defined = object_of(tmp_path / "b.o", source, "clang-19", "-xc++", "-fstandalone-debug")
    assert [ask("type", file, "s")["members"][0]["size"] for file in (declared, defined)] == [0, 8]
    assert ask("diff", declared, defined, "s")["identical"]


def test_all_types_that_differ():
    items = ask("diff", *versions())["items"]
    assert [(item["name"], item["status"]) for item in items] == [
        ("device", "changed"), ("fresh", "added"), ("stale", "removed"), ("state", "changed"),
    ]
    assert [items[0][verdict] for verdict in VERDICTS] == [1, 1, 2, 6]


@pytest.mark.parametrize("old, new", [("(*m)(int)", "(*m)(int, ...)"), ("m[0]", "m[]")])
def test_the_list_has_a_type_whose_layout_stays_the_same(old, new, tmp_path):
    files = [
        object_of(tmp_path / name, f"struct s {{ int first; int {member}; }} s;")
        for name, member in [("old.o", old), ("new.o", new)]
    ]
    assert [(item["name"], item["changed"]) for item in ask("diff", *files)["items"]] == [("s", 1)]


def test_the_list_is_filtered_and_paged():
    first = ask("diff", *versions(), "--status=changed", "--limit=1")
    second = ask("diff", *versions(), "--status=changed", "--cursor", first["next"])
    assert [item["name"] for item in first["items"] + second["items"]] == ["device", "state"]
    assert second["next"] is None


def test_types_of_one_name_are_paired_whatever_their_order():
    files = sample("shapes.c other.c").full, sample("other.c shapes.c").full
    assert ask("diff", *files)["items"] == []
    assert ask("diff", *files, "twin")["identical"]


def test_what_no_member_shows_has_a_reason_and_namesakes_have_their_files(tmp_path):
    files = build_changes(tmp_path)
    items = ask("diff", *files)["items"]
    assert {item["name"]: item["reason"] for item in items if "reason" in item} == {
        "aligned": {"aspect": "alignment", "from": 8, "to": 64},
        "hook": {
            "aspect": "type", "from": "void (*)(void *, int)", "to": "void (*)(void *, int, _Bool)",
        },
    }
    twins = [item for item in items if item["name"] == "twin"]
    assert [(item["from_file"][-7:], item["to_file"][-7:]) for item in twins] == [
        ("north.c", "north.c"), ("south.c", "south.c"),
    ]
    assert "alignment 8 -> 64" in relinfo("diff", *files).stdout
    assert "alignment 8 -> 64" in relinfo("diff", *files, "aligned").stdout


def test_a_typedef_is_listed_once_though_some_units_only_declare_its_struct(tmp_path):
    units = [
        object_of(tmp_path / "a.o", "typedef struct s t; t *pointer;"),
        object_of(tmp_path / "b.o", "typedef struct s { int m; } t; t value;"),
    ]
    run("ld.lld-19", "-r", *units, "-o", tmp_path / "new.o")
    items = ask("diff", object_of(tmp_path / "old.o", "int i;"), tmp_path / "new.o")["items"]
    assert [item["name"] for item in items] == ["s", "t"]


def test_a_type_that_one_side_lacks_names_that_side():
    result = relinfo("diff", *versions(), "struct", "stale", check=False)
    assert result.returncode == 1 and "to: sample has no struct stale" in result.stderr


def test_the_text_for_people():
    def words(*arguments):
        return " ".join(relinfo("diff", *versions(), *arguments).stdout.split())

    assert "added inserted int at 4, 4 bytes" in words("device")
    assert "moved pushed 4 -> 8" in words("device")
    assert "changed 24 28 struct device 1 added, 1 removed, 2 changed, 6 moved" in words()
