"""Prove, evaluate and draw causal string diagrams.

>>> import causaldiagrams as cd
>>> theory = cd.loads("dag G { T -> B -> R;  T -> R }")
>>> theory.term("[R || T]") == theory.term("copy ; id * [B | T] ; [R | T, B]")
True
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from causaldiagrams.api.dag import Dag as Dag
    from causaldiagrams.api.diagram import Diagram as Diagram
    from causaldiagrams.api.instruments import probe as probe
    from causaldiagrams.api.instruments import recover as recover
    from causaldiagrams.api.model import Model as Model
    from causaldiagrams.api.results import Report as Report
    from causaldiagrams.api.results import Result as Result
    from causaldiagrams.api.theory import Theory as Theory
    from causaldiagrams.api.theory import load as load
    from causaldiagrams.api.theory import loads as loads
    from causaldiagrams.base.errors import InputError as InputError
    from causaldiagrams.base.errors import LimitError as LimitError
    from causaldiagrams.base.errors import NotIdentifiable as NotIdentifiable
    from causaldiagrams.base.errors import Unanswerable as Unanswerable
    from causaldiagrams.diagram import Generator as Generator
    from causaldiagrams.diagram import Kind as Kind
    from causaldiagrams.instruments.completeness import complete as complete
    from causaldiagrams.instruments.instrument import OBSERVE as OBSERVE
    from causaldiagrams.instruments.instrument import Do as Do
    from causaldiagrams.instruments.instrument import Instrument as Instrument
    from causaldiagrams.instruments.instrument import Then as Then
    from causaldiagrams.models.table import Table as Table

# Each is imported on first use, so that checking proofs never loads numpy.
_EXPORTS = {
    "api.dag": ["Dag"],
    "api.diagram": ["Diagram"],
    "diagram": ["Generator", "Kind"],
    "base.errors": ["InputError", "LimitError", "NotIdentifiable", "Unanswerable"],
    "api.results": ["Report", "Result"],
    "api.theory": ["Theory", "load", "loads"],
    "instruments.completeness": ["complete"],
    "instruments.instrument": ["OBSERVE", "Do", "Instrument", "Then"],
    "api.instruments": ["probe", "recover"],
    "api.model": ["Model"],
    "models.table": ["Table"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_MODULES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
