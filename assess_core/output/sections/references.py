"""The sources that the methods cite."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reference:
    label: str  # as the text cites it
    entry: str
    cues: tuple[str, ...] = ()  # the words in Assess's own names for methods that call for it


_ALL = (
    Reference(
        "Alpaydin, 1999",
        "Alpaydin E. Combined 5×2 cv F test for comparing supervised classification learning "
        "algorithms. Neural Comput 1999;11:1885–92.",
        ("Alpaydin",),
    ),
    Reference(
        "Bell and McCaffrey, 2002",
        "Bell RM, McCaffrey DF. Bias reduction in standard errors for linear regression with "
        "multi-stage samples. Surv Methodol 2002;28:169–81.",
    ),
    Reference(
        "Benjamini and Hochberg, 1995",
        "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and powerful "
        "approach to multiple testing. J R Stat Soc B 1995;57:289–300.",
        ("Benjamini",),
    ),
    Reference(
        "Breiman, 2001",
        "Breiman L. Random forests. Mach Learn 2001;45:5–32.",
        ("bagged",),
    ),
    Reference(
        "Breiman et al., 1984",
        "Breiman L, Friedman JH, Olshen RA, Stone CJ. Classification and regression trees. "
        "Wadsworth, 1984.",
        ("a CART",),
    ),
    Reference(
        "Cortes and Vapnik, 1995",
        "Cortes C, Vapnik V. Support-vector networks. Mach Learn 1995;20:273–97.",
        ("soft margin",),
    ),
    Reference(
        "Cox, 1958",
        "Cox DR. Two further applications of a model for binary regression. Biometrika "
        "1958;45:562–5.",
    ),
    Reference(
        "DeLong et al., 1988",
        "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more "
        "correlated receiver operating characteristic curves: a nonparametric approach. "
        "Biometrics 1988;44:837–45.",
        ("DeLong",),
    ),
    Reference(
        "Demšar, 2006",
        "Demšar J. Statistical comparisons of classifiers over multiple data sets. J Mach Learn "
        "Res 2006;7:1–30.",
    ),
    Reference(
        "Dietterich, 1998",
        "Dietterich TG. Approximate statistical tests for comparing supervised classification "
        "learning algorithms. Neural Comput 1998;10:1895–923.",
        ("Dietterich",),
    ),
    Reference(
        "Efron and Tibshirani, 1993",
        "Efron B, Tibshirani RJ. An introduction to the bootstrap. Chapman & Hall, 1993.",
        ("bootstrap", "jackknife"),
    ),
    Reference(
        "Freund and Schapire, 1997",
        "Freund Y, Schapire RE. A decision-theoretic generalization of on-line learning and an "
        "application to boosting. J Comput Syst Sci 1997;55:119–39.",
        ("SAMME",),
    ),
    Reference(
        "Friedman, 2001",
        "Friedman JH. Greedy function approximation: a gradient boosting machine. Ann Stat "
        "2001;29:1189–232.",
        ("histogram-based",),
    ),
    Reference(
        "Geurts et al., 2006",
        "Geurts P, Ernst D, Wehenkel L. Extremely randomized trees. Mach Learn 2006;63:3–42.",
        ("extremely randomised",),
    ),
    Reference(
        "Holm, 1979",
        "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat "
        "1979;6:65–70.",
        ("Holm",),
    ),
    Reference(
        "McNemar, 1947",
        "McNemar Q. Note on the sampling error of the difference between correlated proportions "
        "or percentages. Psychometrika 1947;12:153–7.",
        ("McNemar",),
    ),
    Reference(
        "Nadeau and Bengio, 2003",
        "Nadeau C, Bengio Y. Inference for the generalization error. Mach Learn 2003;52:239–81.",
        ("corrected t",),
    ),
    Reference(
        "Pedregosa et al., 2011",
        "Pedregosa F, Varoquaux G, Gramfort A, et al. Scikit-learn: machine learning in Python. J "
        "Mach Learn Res 2011;12:2825–30.",
    ),
    Reference(
        "Riley et al., 2019",
        "Riley RD, Snell KIE, Ensor J, et al. Minimum sample size for developing a multivariable "
        "prediction model: part II, binary and time-to-event outcomes. Stat Med 2019;38:1276–96.",
    ),
    Reference(
        "Van Calster et al., 2019",
        "Van Calster B, McLernon DJ, van Smeden M, Wynants L, Steyerberg EW. Calibration: the "
        "Achilles heel of predictive analytics. BMC Med 2019;17:230.",
    ),
    Reference(
        "Vickers and Elkin, 2006",
        "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction "
        "models. Med Decis Making 2006;26:565–74.",
    ),
    Reference(
        "Wilcoxon, 1945",
        "Wilcoxon F. Individual comparisons by ranking methods. Biometrics Bull 1945;1:80–3.",
        ("Wilcoxon",),
    ),
    Reference(
        "Wilson, 1927",
        "Wilson EB. Probable inference, the law of succession, and statistical inference. J Am "
        "Stat Assoc 1927;22:209–12.",
        ("Wilson",),
    ),
    Reference(
        "Wolpert, 1992",
        "Wolpert DH. Stacked generalization. Neural Netw 1992;5:241–59.",
        ("non-negative weights",),
    ),
)


def cited(*methods: str) -> list[str]:
    """The labels of the sources of these methods."""
    said = " ".join(methods).lower()
    return [each.label for each in _ALL if any(cue.lower() in said for cue in each.cues)]


def bracket(*parts: str) -> str:
    """With a space before it; or nothing, if there are no parts."""
    return f" ({'; '.join(parts)})" if parts else ""


def entries(paragraph: str) -> list[str]:
    """Of the sources that it cites."""
    return [each.entry for each in _ALL if each.label in paragraph]
