"""Write config/config.schema.json and config/README.md again, after a change to the settings."""

from alcembed.installation import workflow_root
from alcembed.workflow.config_reference import generated_files

for name, content in generated_files().items():
    (workflow_root() / "config" / name).write_text(content, "utf-8")
