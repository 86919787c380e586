"""The proof of what `identify` says: a derivation, or two models that disagree."""

from __future__ import annotations

from copy import copy
from functools import partial

from causaldiagrams.api.proof_destinations import destination_of
from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.derivations.certificate import Certificate
from causaldiagrams.causal.identification.verdict import Identification
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.page.blocks import Gallery, code, prose
from causaldiagrams.editor.page.messages import Block, Card
from causaldiagrams.editor.page.offsets import Offsets
from causaldiagrams.views.pictures import Illustrator


def proof_card(found: Identification, analysis: Analysis, offsets: Offsets, gallery: Gallery) -> Card:
    """With a button that writes the proof at the end of the file, where it is checked like any other."""
    found = copy(found)  # the original outlives this text, and would keep a proof with these names
    found.destination = partial(destination_of, found.dag, analysis.final_scope)
    blocks: list[Block] = []
    try:
        if found.identifiable:
            blocks = [
                code(_lines(found.certificate)),
                *gallery.figure(partial(Illustrator(analysis.final_scope).derivation, found.certificate)),
            ]
        else:
            blocks = [code(found.proof)]
        end = offsets.length
        written: Block = {
            "kind": "button",
            "content": "Write this into the file",
            "change": {"edits": [(end, end, f"\n{found.proof}")], "cursor": end},
        }
        blocks.insert(1, written)
    except InputError as error:
        blocks.append(prose(f"No proof is written: {error.message}."))
    return Card(title="Derivation" if found.identifiable else "Two models that disagree", blocks=blocks)


def _lines(certificate: Certificate) -> str:
    chains, lines = certificate.chains(), []
    for number, (first, *rest) in enumerate(chains, 1):
        lines.append(f"lemma {number}: {first.formula}" if number < len(chains) else str(first.formula))
        lines += [f"  = {formula}   by {by}" for formula, by in rest]
    return "\n".join(lines)
