"""The methods of a study, by name: the nine recognisers, and a researcher's own."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.identification.paper import HEADINGS
from faceaa_fast.evaluation.own_methods import OwnMethod, apply_settings, own_methods

if TYPE_CHECKING:
    from faceaa_fast.recognition import Recogniser

Model: TypeAlias = "Recogniser | OwnMethod"


def _bundled_name(name: str) -> str:
    for method, heading in HEADINGS.items():
        if name.strip().lower() in (method, heading.lower()):
            return method
    raise InputError(
        f"no method is called {name!r}; there are {', '.join(HEADINGS)}, or module:Class"
    )


def chosen_models(methods: Sequence[Any], changes: Mapping[str, Any]) -> dict[str, Model]:
    """Unfitted models by name. `changes` maps `setting` or `method.setting` to a value."""
    from faceaa_fast.recognition import METHODS

    bundled = [name for name in methods if isinstance(name, str) and ":" not in name]
    names = [
        n
        for name in bundled
        for n in (HEADINGS if name.lower() == "all" else [_bundled_name(name)])
    ]
    models: dict[str, Model] = {name: METHODS[name]() for name in names}
    return apply_settings(models | own_methods(methods), changes, HEADINGS)


def few_people_notices(models: Mapping[str, Model], people: int) -> list[str]:
    """N people differ along N - 1 directions, of which Eigenfaces may drop a third or more."""
    dropped = getattr(models.get("eigenfaces"), "n_dropped", 0)
    if people - 1 > 3 * dropped:
        return []
    return [
        f"Eigenfaces drops its first {dropped} components, which hold much of what tells "
        f"{people} people apart; --set eigenfaces.n_dropped=0 keeps them."
    ]


def settings_text(model: Model) -> str:
    if isinstance(model, OwnMethod):
        return model.description
    unused = ("threshold", "stranger_label")
    return ", ".join(f"{k}={v}" for k, v in model.get_params().items() if k not in unused)
