"""The operator's file of sources, in TOML: the only place that an address ever comes from."""

import os
import re
import tomllib
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from learners.tables.errors import quoted
from mining.deep_web.errors import SurveyError
from mining.deep_web.form import Form, bins
from mining.deep_web.sources.client import Limits

Scalar = str | bool | int | float
Parameters = dict[str, Scalar]

_VARIABLE = re.compile(r"\$\{(\w+)\}")


def expanded(text: str) -> str:
    """Replace each `${NAME}` with that environment variable."""
    if unset := [name for name in _VARIABLE.findall(text) if not os.environ.get(name)]:
        raise SurveyError(f"The source needs the environment variable {unset[0]}, which is not set.")
    return _VARIABLE.sub(lambda match: os.environ[match[1]], text)


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class InputField(_Table):
    values: list[Scalar] = []
    cuts: list[float] = []
    missing: bool | Parameters = False

    @model_validator(mode="after")
    def _values_or_cuts(self) -> Self:
        if bool(self.values) == bool(self.cuts):
            raise ValueError("give either values or cuts")
        return self

    @property
    def entries(self) -> list[Any]:
        return [*(self.values or bins(self.cuts)), *([] if self.missing is False else [None])]


class HttpInput(InputField):
    parameter: str = ""
    gt: str = ""
    gte: str = ""
    lte: str = ""
    lt: str = ""
    step: float = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        if self.cuts and (bool(self.gt) == bool(self.gte) or bool(self.lte) == bool(self.lt)):
            raise ValueError("cuts need the parameter for a lower bound (gt or gte) and an upper one (lte or lt)")
        if (self.gte or self.lt) and not self.step:
            raise ValueError("gte and lt need step, the least difference between two values (1 for whole numbers)")
        if self.missing is True or self.missing == {}:
            raise ValueError("missing must give the parameters that find missing values")
        return self


class Paging(_Table):
    offset: str = ""
    page: str = ""
    first_page: int | None = None
    limit: str = ""
    page_size: int = Field(default=0, ge=0)
    max_limit: int = Field(default=100, ge=1)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.offset and self.page:
            raise ValueError("give offset or page, not both")
        if self.page and (self.first_page is None or bool(self.limit) == bool(self.page_size)):
            raise ValueError("page needs first_page (0 or 1), and either limit or the fixed page_size")
        return self


class Declaration(_Table):
    title: str = ""
    outputs: list[str]
    cuts: dict[str, list[float]] = {}
    users: list[str] = []

    def form(self) -> Form:
        fields: dict[str, InputField] = self.inputs  # type: ignore[attr-defined]
        return Form({name: field.entries for name, field in fields.items()}, self.outputs, self.cuts)


def _address(url: str) -> str:
    if _VARIABLE.search(url):
        raise ValueError("variables belong in headers or parameters")
    return str(TypeAdapter(AnyHttpUrl).validate_python(url))


class HttpDeclaration(Declaration):
    url: Annotated[str, AfterValidator(_address)]
    method: Literal["GET", "POST"] = "GET"
    parameters: Parameters = {}
    headers: dict[str, str] = {}
    records: str
    count: str = ""
    count_header: str = ""
    paging: Paging
    max_results: int | None = Field(default=None, ge=1)
    limits: Limits = Limits()
    inputs: dict[str, HttpInput]

    @model_validator(mode="after")
    def _has_a_count(self) -> Self:
        if bool(self.count) == bool(self.count_header):
            raise ValueError("give either count or count_header")
        return self


class SqlLimits(_Table):
    reply_seconds: float = Field(default=30, gt=0, le=3000)


class SqlDeclaration(Declaration):
    database: str
    table: str
    key: list[str] = Field(min_length=1)
    columns: list[str] = []
    limits: SqlLimits = SqlLimits()
    inputs: dict[str, InputField]


def read_declarations(path: str | PathLike[str]) -> dict[str, HttpDeclaration | SqlDeclaration]:
    """Return the sources of a file by name. A file that doesn't exist declares none."""
    path = Path(path)
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise SurveyError(f"{path.name} can't be read: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise SurveyError(f"{path.name} is not valid TOML in UTF-8: {error}.") from None
    return {name: _declaration(f"In {path.name}, source {quoted(name)}", table) for name, table in tables.items()}


def _declaration(place: str, table: object) -> HttpDeclaration | SqlDeclaration:
    if not isinstance(table, dict) or ("url" in table) == ("database" in table):
        raise SurveyError(f"{place} must be a table with either url or database.")
    try:
        declaration = (HttpDeclaration if "url" in table else SqlDeclaration).model_validate(table)
        declaration.form()
    except ValidationError as error:
        # Pydantic's own text quotes the faulty value, which may be a credential.
        faults = [
            (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")) for fault in error.errors()
        ]
        raise SurveyError(f"{place}: {'; '.join(': '.join(filter(None, fault)) for fault in faults[:3])}.") from None
    except SurveyError as error:
        raise SurveyError(f"{place}: {error}") from None
    return declaration
