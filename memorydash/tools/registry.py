"""Every tool, by name."""

from memorydash.tools.checkpoints import CreateCheckpoint, ListCheckpoints
from memorydash.tools.load import Load
from memorydash.tools.remember import Remember
from memorydash.tools.save import Save
from memorydash.tools.search import Search
from memorydash.tools.status import Status
from memorydash.tools.tool import Tool

TOOLS: dict[str, type[Tool]] = {
    tool.tool_name: tool for tool in (Load, Save, Status, ListCheckpoints, Search, CreateCheckpoint, Remember)
}
# For an MCP client that is no harness of ours, so that there is no session to save or to report on.
WITHOUT_SESSION = [tool.tool_name for tool in (Search, Load, ListCheckpoints, Remember)]
