"""`read_csv` reads a table alike however a spreadsheet saved it, or says what stands in the way."""

from fractions import Fraction

import pytest

import oddly

CARDS = [
    {"name": "Bolt, again", "cost": 1, "chance": Fraction(1, 10), "rare": False},
    {"name": "Dragón", "cost": 1200, "chance": None, "rare": True},
]
PLAIN = 'name,cost,chance,rare\n"Bolt, again",1,0.1,FALSE\nDragón,1200,,TRUE\n'
SEMICOLONS = "name;cost;chance;rare\nBolt, again;1;0,1;FALSE\nDragón;1.200;;TRUE\n"


@pytest.fixture
def read(tmp_path):
    def rows(content, settings=""):
        (tmp_path / "cards.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return oddly.Session(paths=[tmp_path]).evaluate(f'read_csv("cards.csv"{settings})')

    return rows


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\n\n,,,\n"),
        "My cards,,,\n,,,\n" + PLAIN,
        "Cards, second printing\n" + SEMICOLONS,
        "".join(f",{line},,\n" for line in PLAIN.splitlines()),
        PLAIN.replace("1200", '"$1,200.00"').replace("0.1", "10%").replace(",1,", ", +1 ,"),
        PLAIN.replace("1200", "1.2E+3").replace("0.1", "1/10"),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(read, content):
    rows = read(content)
    assert [dict(row) for row in rows] == CARDS and type(rows[1]["cost"]) is int


@pytest.mark.parametrize(
    ("content", "settings", "cells"),
    [
        ("a;b\nx;1.250", ', decimal="."', ["x", Fraction(5, 4)]),
        ("a;b\nx;1.250", ', decimal=","', ["x", 1250]),
        ('a,b\n"1,2",−0.5', ', decimal="."', ["1,2", Fraction(-1, 2)]),
        ("a,b,c\n007,2/2,007", ', text=["a", "b"]', ["007", "2/2", 7]),
        ("a,b,c\n2d6,01.02.2024", "", ["2d6", "01.02.2024", None]),
        (",b,c\nx,1,1.200E+3", "", ["x", 1, 1200]),
        ("a\nx y", "", ["x y"]),
    ],
)
def test_the_cells_of_a_row(read, content, settings, cells):
    assert [list(row.values()) for row in read(content, settings)] == [cells]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "there are no rows"),
        ("a;b\nx;1.250", 'line 2 has "1.250" under "b", which may have decimals or thousands'),
        ("a;b\n1.5;2,5", 'line 2 has "2,5" under "b", but line 2 has "1.5" under "a"'),
        ("a;b\n1.200E+3;2,5", "but line 2 has"),
        ('a,b\nx,"1,5"', "may have a decimal comma"),
        ("a,b\nx,2/2", "may not be a fraction"),
        ("a,b\nx,2/0", "may not be a fraction"),
        ("Bolt,1\nWall,2", "line 1 should name the columns, but has the number 1"),
        ('a,b\n"x\ny",1\nx,1,5', 'line 4 has "5" under no name on line 1'),
        ("a,a\n1,2", 'names two columns "a"'),
        ('a,b\n1,"x\n2,y', "the row on line 2 cannot be read"),
        ("a,b\nx,1\nTotal,1", 'line 3 has "Total", which seems to be a note or a total'),
        ("name\nBolt, again\nWall", "below the names on line 2"),
        ("name\nDragón".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(read, content, words):
    with pytest.raises(oddly.OddlyError, match=words):
        read(content)


@pytest.mark.parametrize(("settings", "words"), [(", decimal=1", "cannot be 1"), (', text="id"', 'named "id"')])
def test_a_wrong_setting_is_refused(read, settings, words):
    with pytest.raises(oddly.OddlyError, match=words):
        read(PLAIN, settings)


def test_only_csv_files_in_the_folders_are_read(tmp_path):
    (inner := tmp_path / "game").mkdir()
    for path in (tmp_path / "cards.csv", inner / "notes.txt"):
        path.write_text("a\n1")
    with pytest.raises(oddly.OddlyError, match="may not read files"):
        oddly.evaluate("read_csv(name)", name=str(tmp_path / "cards.csv"))
    for name, words in [("../cards.csv", "outside the folders"), ("notes.txt", "not a CSV file"), (1, "in quotes")]:
        with pytest.raises(oddly.OddlyError, match=words):
            oddly.Session(paths=[inner]).evaluate("read_csv(name)", name=name)


def test_a_later_input_sees_a_change_to_the_file(tmp_path):
    session = oddly.Session(paths=[tmp_path])
    session.run('def cost = d(read_csv("cards.csv")).cost')
    for cost in (1, 2):
        (tmp_path / "cards.csv").write_text(f"cost\n{cost}\n{3 * cost}")
        assert session.evaluate("E(cost)") == 2 * cost
