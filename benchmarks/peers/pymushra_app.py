"""pymushra's application with its own file store. Its own command would serve the whole network."""

from pymushra.service import app
from tinydb import TinyDB

app.config.update(db=TinyDB("answers.json"), admin_allowlist=["127.0.0.1"])
