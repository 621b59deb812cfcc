"""The rows of an observation's tables. As Pydantic models, a step's hundreds would cost more than its physics."""

from typing import Any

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
        from_dict = core_schema.no_info_after_validator_function(lambda values: cls(**values), as_dict)
        return core_schema.json_or_python_schema(
            from_dict,
            core_schema.union_schema([core_schema.is_instance_schema(cls), from_dict], mode="left_to_right"),
            ref=f"{cls.__module__}.{cls.__qualname__}",
            serialization=core_schema.plain_serializer_function_ser_schema(
                msgspec.structs.asdict, return_schema=as_dict
            ),
        )
