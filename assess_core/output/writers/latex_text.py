"""Any text as LaTeX that compiles, with every engine and no further package."""

import re
import unicodedata

# pdfLaTeX stops at a letter that it does not know, so this prints the letter's number instead.
DEFINITION = r"""\providecommand{\assessletter}[3][]{\ifdefined\Umathchar#2\else
  \ifcsname u8:\detokenize{#2}\endcsname{#1#2}\else{[U+\allowbreak#3]}\allowbreak\fi\fi}"""
# Unicode's own signs for a place to break a word, and for blanks as wide as a digit and a dot.
BREAK, DIGIT_SPACE, DOT_SPACE = "\u200b", "\u2007", "\u2008"

_MATHS = dict(
    re.findall(
        r"(\S)=(\S+)",
        r"""
        −=- ×=\times ÷=\div ±=\pm ≤=\leq ≥=\geq ⩽=\leq ⩾=\geq ≠=\neq ≈=\approx ≡=\equiv ∼=\sim
        ≪=\ll ≫=\gg ∞=\infty √=\surd ∑=\sum ∈=\in ∩=\cap ∪=\cup ∧=\wedge ∨=\vee ∂=\partial
        ∅=\emptyset ∆=\Delta ′=' →=\rightarrow ←=\leftarrow ↔=\leftrightarrow ↑=\uparrow
        ↓=\downarrow ⇒=\Rightarrow ⁻=^- ⁺=^+ α=\alpha β=\beta γ=\gamma δ=\delta ε=\varepsilon
        ζ=\zeta η=\eta θ=\theta ι=\iota κ=\kappa λ=\lambda μ=\mu µ=\mu ν=\nu ξ=\xi ο=o π=\pi
        ρ=\rho σ=\sigma ς=\varsigma τ=\tau υ=\upsilon φ=\varphi χ=\chi ψ=\psi ω=\omega Γ=\Gamma
        Δ=\Delta Θ=\Theta Λ=\Lambda Ξ=\Xi Π=\Pi Σ=\Sigma Φ=\Phi Ψ=\Psi Ω=\Omega
        """,
    )
)
_MATHS |= {sign: f"^{digit}" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
_MATHS |= {sign: f"_{digit}" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")}
_SIGNS = (
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*-`"}  # they mean more after \\, or in pairs
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''"}
    | {"“": "``", "”": "''", "‘": "{`}", "’": "'", "–": "{--}", "—": "{---}", "…": r"\dots{}"}
    | {"ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}", "·": r"$\cdot$"}
    | {BREAK: r"\allowbreak{}", DIGIT_SPACE: r"\hphantom{0}", DOT_SPACE: r"\hphantom{.}"}
    | {sign: f"${command}$" for sign, command in _MATHS.items()}
)
_ACCENTS = {
    unicodedata.lookup(f"COMBINING {name}"): command
    for name, command in {
        "GRAVE ACCENT": "`", "ACUTE ACCENT": "'", "CIRCUMFLEX ACCENT": "^", "TILDE": "~",
        "MACRON": "=", "BREVE": "u", "DOT ABOVE": ".", "DIAERESIS": '"', "RING ABOVE": "r",
        "DOUBLE ACUTE ACCENT": "H", "CARON": "v", "DOT BELOW": "d", "CEDILLA": "c",
    }.items()
}  # fmt: skip


def _character(sign: str) -> str:
    kind = unicodedata.category(sign)
    if sign in _SIGNS:
        return _SIGNS[sign]
    if kind[0] == "Z" or kind == "Cc":
        return " "
    if sign.isascii() or (kind in ("Ll", "Lu") and sign <= "ÿ" and sign not in "ÐðÞþ"):
        return sign
    letter, *marks = list(unicodedata.normalize("NFD", sign))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    # LaTeX's first font lacks some of the Latin letters and signs that it knows.
    latin = kind[0] != "L" or unicodedata.name(sign, "").startswith("LATIN")
    font = r"[\fontencoding{T1}\selectfont]" if latin else ""
    return rf"\assessletter{font}{{{sign}}}{{{ord(sign):04X}}}"


def escaped(text: str) -> str:
    written = "".join(map(_character, unicodedata.normalize("NFC", text)))
    return re.sub(r"(?<=\w)\{-\}(?=\w)", "-", written)
