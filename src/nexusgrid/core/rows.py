"""The rows of an observation's tables. As Pydantic models, a step's hundreds would cost more than its physics."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, get_args

import msgspec
from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema


class Row(msgspec.Struct, frozen=True, gc=False):
    """A typed record that Pydantic can validate, dump and describe. It is frozen, so observations may share it."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        fields = {
            field.name: core_schema.typed_dict_field(handler.generate_schema(field.type), required=field.required)
            for field in msgspec.structs.fields(cls)
        }
        as_dict = core_schema.typed_dict_schema(fields, cls=cls)
        reference = f"{cls.__module__}.{cls.__qualname__}"
        return _made_from(as_dict, cls, lambda values: cls(**values), msgspec.structs.asdict, reference)


RowT = TypeVar("RowT", bound=Row)


class Table(tuple[RowT, ...]):
    """Rows that stand in one observation after another. They dump as a list, and are encoded only once."""

    @cached_property
    def encoded(self) -> msgspec.Raw:
        return msgspec.Raw(msgspec.json.encode(self))

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        return _made_from(core_schema.list_schema(handler.generate_schema(*get_args(source))), cls, cls, list)


def _made_from(
    plain: core_schema.CoreSchema,
    kind: type,
    make: Callable[[Any], Any],
    unmake: Callable[[Any], Any],
    reference: str | None = None,
) -> core_schema.CoreSchema:
    """The schema of a type that looks like `plain` from outside. One that is made already passes unchecked."""
    made = core_schema.no_info_after_validator_function(make, plain)
    either = core_schema.union_schema([core_schema.is_instance_schema(kind), made], mode="left_to_right")
    dumped = core_schema.plain_serializer_function_ser_schema(unmake, return_schema=plain, info_arg=False)
    return core_schema.json_or_python_schema(made, either, ref=reference, serialization=dumped)
