"""The manual agrees with relinfo, its links lead somewhere, and completion knows the commands."""

import os
import re

from tests.support.programs import BUILD, TOP, relinfo, run


def commands():
    return re.findall(r"^  ([a-z-]+) ", relinfo("--help").stdout, re.MULTILINE)


def test_the_man_page_has_each_command_with_its_flags():
    page = (TOP / "docs/relinfo.1").read_text().replace("\\-", "-")
    parts = re.findall(r'^\.SS "?([a-z-]+)(.*?)(?=^\.S[SH] )', page, re.MULTILINE | re.DOTALL)
    documented = {name: set(re.findall(r"\.TP\n.*?(--[a-z-]+)", text)) for name, text in parts}
    offered = {
        name: set(re.findall(r"^ +(?:-., )?(--[a-z-]+)", relinfo(name, "--help").stdout, re.M))
        for name in commands()
    }
    questions = re.search(r"^\.SH QUESTIONS(.*?)^\.SH", page, re.MULTILINE | re.DOTALL)[1]
    shared = set(re.findall(r"\.TP\n.*?(--[a-z-]+)", questions))
    assert "--view" in offered["relocate"] and shared < offered["type"]
    for name in offered:
        if "--server" in offered[name]:
            documented[name] |= shared & offered[name]
    assert documented == offered


def test_links_between_pages_lead_to_files():
    pages = [TOP / "README.md", *TOP.glob("docs/*.md")]
    links = {
        (page.parent / target).resolve()
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    }
    assert [link for link in links if not link.exists()] == []
    assert set(pages[1:]) <= links


def complete(*words):
    script = (
        'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
        '_relinfo "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
    )
    path = {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    completion = TOP / "deploy/completion.bash"
    return run("bash", "-c", script, completion, *words, env=path).stdout.split()


def test_bash_completes_commands_and_flags():
    assert complete("relinfo", "") == commands()
    assert complete("relinfo", "relocate", "--v") == ["--view"]
    assert complete("relinfo", "debug", "--with", "") == ["drgn", "crash", "gdb"]
    assert complete("relinfod", "--store") == ["--store", "--store-size"]
