"""Users' text in LaTeX."""

_GREEK = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho
    varsigma sigma tau upsilon varphi chi psi omega"""
_GREEK_CAPITALS = """mathrm{A} mathrm{B} Gamma Delta mathrm{E} mathrm{Z} mathrm{H} Theta mathrm{I} mathrm{K}
    Lambda mathrm{M} mathrm{N} Xi mathrm{O} Pi mathrm{P} Sigma Sigma mathrm{T} Upsilon Phi mathrm{X}
    Psi Omega"""
_SIGNS = "neq leq geq to leftarrow leftrightarrow otimes times Vert pm cdot infty sum"

# What pdfLaTeX can set only in math mode, and how.
MATH_MACROS = {
    **{chr(ord("α") + index): f"\\{name}" for index, name in enumerate(_GREEK.split())},
    **{chr(ord("Α") + index): f"\\{name}" for index, name in enumerate(_GREEK_CAPITALS.split())},
    **{sign: f"\\{name}" for sign, name in zip("≠≤≥→←↔⊗×‖±·∞∑", _SIGNS.split(), strict=True)},
    **{chr(ord("₀") + digit): f"{{}}_{digit}" for digit in range(10)},
    "−": "-",
    "′": "{}'",
}

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # after `\\`, these would be its options
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {character: f"${macro}$" for character, macro in MATH_MACROS.items()}
)


def escape_latex(text: str) -> str:
    """For text mode."""
    return text.translate(_ESCAPES)
