"""What a user can set in the editor."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from ..middle.graph.ir import DEFAULT_NAMESPACE
from ..middle.text import DEFAULT_ENCODING
from ..options import Options


class Settings(BaseModel):
    """Other keys are passed over: they are the client's own, such as the path of the program."""

    model_config = ConfigDict(frozen=True)

    namespace: str = DEFAULT_NAMESPACE
    game: str | None = None
    encoding: str = DEFAULT_ENCODING
    stories: tuple[str, ...] = ()

    def options(self) -> Options:
        return Options(namespace=self.namespace, game=self.game or None, encoding=self.encoding)


def read_settings(given: Any) -> Settings:
    """Raises ValueError."""
    try:
        settings = Settings.model_validate(given or {})
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, fault['loc'])) or 'pexgraph'}: {fault['msg']}") from None
    settings.options()
    return settings
