"""The report as a browser shows it."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import causaldiagrams as cd

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync"""

SOURCE = f"""
    type X  gen f, g : X -> X  gen `a box with a name that is long` : X -> X
    axiom same : f = g
    theorem long : f {" = g by same = f by same" * 6}
    theorem wrong : f = `a box with a name that is long`
    dag G {{ {" -> ".join(f"Variable{n}" for n in range(12))} }}
    dag Pair {{ A -> B }}
    model M of Pair {{ A : 2  B : 7  [A] = [0.5, 0.5]  [B | A] = {{ _ -> [{", ".join(["1/7"] * 7)}] }} }}
    eval P(B | A) in M
    let mistake = {"f ; " * 20} unknown
"""

# Headless windows cannot be as narrow as a phone, but a frame can.
PHONE = """<iframe width="375" height="700" srcdoc="{page}" onload="
    const frame = this.contentWindow, page = frame.document, colours = frame.getComputedStyle(page.body);
    const texts = [...page.querySelectorAll('svg text')];
    document.title = JSON.stringify({{
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      requests: frame.performance.getEntriesByType('resource').length,
      smallest: Math.min(...texts.map(text => text.getAttribute('font-size') * text.getScreenCTM().a)),
      paper: colours.backgroundColor,
      ink: frame.getComputedStyle(texts[0]).fill,
    }})"></iframe>"""


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour))) / 3 / 255


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
@pytest.mark.parametrize("dark", [False, True])
def test_the_report_is_legible_on_a_phone_and_fetches_nothing(run, tmp_path, dark):
    Path("a.ctheory").write_text(SOURCE, encoding="utf-8")
    run("report", "a.ctheory", "-o", "a.html", status=2)
    phone = tmp_path / "phone.html"
    phone.write_text(PHONE.format(page=html.escape(Path("a.html").read_text("utf-8"))), encoding="utf-8-sig")
    flags = [*QUIET.split(), f"--user-data-dir={tmp_path / 'profile'}", *["--force-dark-mode"] * dark]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    shown = subprocess.run(
        [CHROMIUM, *flags, "--dump-dom", phone.as_uri()], capture_output=True, check=True, timeout=60
    )
    seen = json.loads(re.search(rb"<title>({.*?})</title>", shown.stdout)[1])
    assert seen["overflow"] == seen["requests"] == 0
    assert seen["smallest"] > 6.5
    assert (brightness(seen["paper"]) < 0.2) == dark
    assert abs(brightness(seen["ink"]) - brightness(seen["paper"])) > 0.7


def test_a_notebook_draws_only_the_claims_that_fail():
    theory = cd.loads("type X  gen f, g : X -> X  theorem yes : f = f  theorem no : f = g")
    passing, failing = theory.check()._repr_html_().split("theorem no")
    assert "<svg" not in passing and "<svg" in failing


LESSON = """# A lesson on <b>copying</b>,
# in two lines.
type X  gen f : X -> X
let twice = f ; f    # stays with its line

# --- Proofs ---
# Now `twice` is used.
theorem same : twice
  # inside the proof
  = f ; f
#
# The end.
style f { label "\\varphi" }
"""


def test_the_report_shows_the_file_in_order_with_its_comments_as_paragraphs(run):
    Path("a.ctheory").write_text(LESSON, encoding="utf-8")
    run("report", "a.ctheory", "-o", "a.html")
    page = Path("a.html").read_text("utf-8")
    in_order = [
        "<p>A lesson on &lt;b&gt;copying&lt;/b&gt;, in two lines.</p>",
        "# stays with its line</li>",
        "φ",
        "<h2>Proofs</h2>",
        "<p>Now <code>twice</code> is used.</p>",
        "# inside the proof</li>",
        "proved",
        "<svg",
        "<p>The end.</p>",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), page, re.DOTALL)
    assert page.count("in two lines") == 1
