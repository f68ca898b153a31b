from generator.language.text import language_of, one_line
from generator.model.page import Document, Page
from generator.reading.furniture import Furniture
from generator.reading.layout import lay_out, HEADINGS
from generator.reading.main_text import main_lines
from generator.reading.markup import Markup, read_with
from generator.reading.sentences import choose
from generator.reading.paper_lists import link_collections


def read(document: Document) -> Page:
    return read_with(_read, document)


def _read(markup: Markup) -> Page:
    t = markup.tree.css_first("title")
    title = one_line(t.text()) if t else ""
    markup.body.strip_tags(["script", "style", "noscript", "svg"])
    layout = lay_out(markup.body, Furniture(markup.body).includes)
    lines = main_lines(layout)
    text = "\n".join(l.text for l in lines)
    q = bytes(l.quotable and l.tag != "pre" and l.tag not in HEADINGS for l in lines)
    c = link_collections(markup)
    return Page(
        markup.url,
        title,
        language_of(text),
        text,
        sentences=choose(title, text, q),
        quotable=q,
        listed_urls=c.urls,
        list_text=c.text,
        mainly_link_list=c.is_most_of_page,
    )
