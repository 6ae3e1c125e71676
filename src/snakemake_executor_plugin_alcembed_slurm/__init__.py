"""The executor `alcembed-slurm`, which Snakemake finds by the name of this package."""

from typing import Any

from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor
from snakemake_interface_executor_plugins.settings import CommonSettings

__all__ = ["Executor", "ExecutorSettings", "common_settings"]

try:
    from snakemake_executor_plugin_slurm import common_settings

    from alcembed.workflow.slurm.executor import Executor, ExecutorSettings
except ImportError as error:
    # Any Snakemake beside alcembed imports this. Only a run that asks for the executor may fail.
    _problem = f'The executor cannot start ({error}): pip install "alcembed[workflow]"'
    common_settings = CommonSettings(True, implies_no_shared_fs=False, job_deploy_sources=False)

    class Executor(RemoteExecutor):  # type: ignore[no-redef]
        def __new__(cls, *_: Any) -> Any:
            raise WorkflowError(_problem)
