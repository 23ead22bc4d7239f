import pytest

from pexgraph.middle.graph.expressions import Fill, Read
from pexgraph.middle.language.markup import MarkupError, from_markup, to_markup

COINS = Fill(("You have ", Read("coins"), "."))
STYLED = [{"text": "Pay "}, {"text": Fill((Read("PRICE - coins"),)), "bold": True, "color": "danger"}]


@pytest.mark.parametrize(
    ("template", "markup"),
    [
        ("a {brace} and <b>a book's</b> &lt;", "a {brace} and <b>a book's</b> &lt;"),
        (COINS, "You have {coins}."),
        (Fill(("{", Read("n"), "}")), "{{{n}}}"),
        (STYLED, "Pay <b><danger>{PRICE - coins}</danger></b>"),
        ([{"text": "<b> &lt; <"}, {"text": "{x}", "bold": True}], "&lt;b> &amp;lt; <<b>{x}</b>"),
    ],
)
def test_markup_reads_back(template, markup):
    assert to_markup(template) == markup
    assert from_markup(markup, template) == template


def test_values_and_styles_can_be_moved_and_added():
    assert from_markup("<danger>Noch <b>{ PRICE - coins }</b></danger>!", STYLED) == [
        {"text": "Noch ", "color": "danger"},
        STYLED[1],
        {"text": "!"},
    ]
    assert from_markup("<b>Non</b>", "No") == [{"text": "Non", "bold": True}]


@pytest.mark.parametrize(
    ("markup", "source", "cause"),
    [
        ("Vous avez {pièces}.", COINS, "{pièces} is not a placeholder"),
        ("Vous avez {coins.", COINS, "a { has no partner"),
        ("{coins}", "Hello", "has no placeholder"),
        ("<b>{PRICE - coins}", STYLED, "<b> is never closed"),
        ("</b>", STYLED, "closes nothing"),
        ("<b>a<b>", STYLED, "opened twice"),
        ("<gras>a</gras>", STYLED, "<gras> is not a tag"),
    ],
)
def test_broken_markup(markup, source, cause):
    with pytest.raises(MarkupError) as raised:
        from_markup(markup, source)
    assert cause in raised.value.args[0]
