"""Every stated limit. Each is checked before the memory is taken; `docs/limits.md` lists them for users."""

from causaldiagrams.base.errors import LimitError

# Files
FILE_BYTES = 256 * 2**20  # bytes of one file, after unpacking
SOURCE_CHARACTERS = 32_000_000  # characters of one .ctheory or .chyp file
SOURCE_TOKENS = 2_500_000  # words and signs in it; a row of plain numbers, or of `id`, is one
FILE_WIRES = 12_000_000  # ends of wires in all its types, terms and equations
ERRORS = 100  # errors in it; the rest is then not read
IMPORT_DEPTH = 100  # imports inside one another
THEORY_DEPTH = 100  # theories inside one another
NETWORK_CELLS = 20_000_000  # cells of all the tables in one network file
CHYP_MODULES = 1_000  # modules read for one .chyp file, counting each name space
CHYP_UNFOLDED = 100_000  # parts of a Chyp term, with each `def` or typed `let` unfolded

# Diagrams and DAGs
BOXES = 1_000_000  # boxes in one diagram, after expanding `let`
WIRES = 5_000_000  # ends of wires in one diagram
TYPE_WIDTH = 100_000  # wires in one type
UNFOLDINGS = 50_000  # uses of definitions with parameters in one statement, with those inside them
NUMBERING_WORK = 10_000_000  # steps to put the closed parts of one diagram in order
EDGES = 2_000_000  # edges of one DAG
IDENTIFIED_VARIABLES = 30_000  # observed ancestors of a query that no adjustment answers
FORMULA_SIZE = 2_000_000  # mentions of variables in the factors made for one formula
COUNTERFACTUAL_CASES = 10_000  # choices from a counterfactual's sets, tried to see if it can happen
COUNTERFACTUAL_TERMS = 500  # that a counterfactual's formula adds or subtracts
DERIVATION_SIZE = 2_000_000  # mentions of variables in all the lines of one derivation
DISTRICT_PARTS = 200  # smaller districts compared with one district, to give a term its value from data

# Numbers and tables
DIGITS = 4_000  # digits of one number as typed
EXPONENT = 10_000  # as a power, or after the `e` of a number
POWER_DIGITS = 100_000  # digits of the result of one power
EXACT_DIGITS = 200_000  # digits of any exact number that is worked out
EXACT_WORK = 10_000_000  # units of work on long numbers and polynomials in one calculation
OUTCOMES = 1_000_000  # outcomes of one type
TABLE_CELLS = 50_000_000  # cells of one table in floating point
EXACT_CELLS = 2_000_000  # cells of one table of exact numbers
POLYNOMIAL_TERMS = 20_000  # terms of one polynomial in the parameters
POLYNOMIAL_WORK = 2_000_000  # pairs of terms in one product of polynomials
CONTRACTION_WORK = 10**12  # products in one evaluation; 1,000 times fewer if exact, 100,000 with parameters
MOST_PROBABLE_WORK = 30_000_000  # units of search for a most probable outcome, before elimination is tried
GAUSS_WORK = 100_000_000  # products to solve one query in Gauss, and again for its covariances
RANGE_WORK = 20_000_000  # units of work to find a valid value of parameters that share tables
RESAMPLES = 100_000  # resamples for one interval, which allows levels up to 0.9995
RESAMPLED_CELLS = 5_000_000_000  # distinct rows and cells of tables, in all the resamples of one interval
TESTS = 20_000  # statistical tests in one claim, or in one test of a DAG
TESTED_OBSERVATIONS = 1_000_000_000_000_000  # observations in a statistical test
PERMUTED_OBSERVATIONS = 999_999_999  # observations in a stratum that is tested by permutation
PERMUTED_CELLS = 200_000_000  # cells and observations in all the permutations of one claim
SAMPLED_CELLS = 100_000_000  # records times variables, in one `sample`
SAMPLING_WORK = 2_000_000_000  # draws of one variable to find the selected records of one `sample`
PROGRAM_PARTS = 1_000_000  # parts of the expressions of one model, with each `let` unfolded
PROGRAM_WORK = 3_000_000  # combinations of operands that are worked out for one mechanism
LINKED_LOCI = 300  # loci that `probing` must recover together

# Pictures
LABEL_CHARACTERS = 400  # in a `style`
DRAWN_BOXES = 3_000  # boxes in one picture
DRAWN_WIRES = 12_000  # ends of wires, or edges of a DAG, in one picture
DRAWN_BENDS = 200_000  # places in one picture where a wire passes a row of boxes
DRAWN_CELLS = 20_000  # points or shaded cells in one chart
CHARTED_CELLS = 1_000_000  # cells in the tables of one chart
CHARTED_VARIABLES = 1_000  # variables in one chart

# Searches. Past these, a claim is undecided. Work is counted, so a verdict is the same on every machine.
MATCH_WORK = 2_000_000  # units of work to find one cited step
STEP_DEPTH = 50  # conditionals, one inside another, around a step of the do-calculus
SIMP_STEPS = 200_000  # rewrites in one `simp`
SIMP_GROWTH = 20_000  # boxes that it may add, beyond ten times those it starts with
SIMP_WORK = 20_000_000  # units of work to find its rewrites, beyond a share for each box
SEARCH_WORK = 5_500_000  # units of work in one `auto`, which take a few seconds
COUNTERMODEL_WORK = 150_000  # units for one false theorem; 20 times as many for `refute` and `prove`
CLAIM_WORK = 20_000_000  # units for one claim about a distribution; `faithful` reaches 13 binary variables
CLAIM_CELLS = 1_000_000  # cells of one table in such a claim
RETESTED_CELLS = 256  # cells of one mechanism, when such a claim tests the runs of `probing`
COMPLETENESS_WORK = 4_000_000  # exact products for each sort of certificate that `complete` tries
SOURCES_WORK = 3_000_000  # units of work to search the do-calculus for a formula in other sources
MODEL_PAIR_WORK = 4_000_000  # units of work to find and check two models that differ on a query
MODEL_PAIR_BITS = 8  # bits of one variable in such a model

# Effort. Past these, the work goes on in another way.
CONTRACTION_BYTES = 2**30  # bytes held at once by one evaluation; a larger one is done in slices
INVERSION_WORK = 1_000_000_000  # operations to invert one mechanism exactly; then it is fitted
FIT_WORK = 500_000_000  # products in one maximisation of a likelihood; then the fit is approximate
FACTORING_WORK = 1_000_000  # units of work to factor the cells of one table; then they print expanded
SEPARATOR_WORK = 1_000_000  # steps to list adjustment sets; then the list says that there are more
INSTRUMENT_WORK = 200_000  # steps to list instruments; then the list says that there may be more
PRUNING_WORK = 2_000_000  # steps to leave variables out of one formula; then it stays longer
LISTED_INDEPENDENCIES = 10_000  # independencies that `ctheory info` lists for one DAG


def require(amount: int, limit: int, what: str) -> None:
    """Refuse an `amount` of `what` (a plural, such as "boxes in one diagram") that is past `limit`."""
    if amount > limit:
        size = f"{amount:,}" if amount < 10**15 else f"about 10^{int(amount.bit_length() * 0.30103)}"
        raise LimitError(f"this needs {size} {what}; the limit is {limit:,}")
