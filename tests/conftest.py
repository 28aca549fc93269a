import pytest


@pytest.fixture(scope="session", autouse=True)
def no_installed_models(tmp_path_factory):
    """A model that the developer has installed would change what a session does by default."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACEAA_MODELS", str(tmp_path_factory.mktemp("models")))
        yield
