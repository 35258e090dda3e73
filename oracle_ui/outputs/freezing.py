"""The job that freezes a release while people go on answering.

At a large table the stored labels may never be level with the answers. So this reads the database at one moment, and
works out the labels and the report from that alone.
"""

from oracle_ui.datasets.changes import locked, log
from oracle_ui.datasets.models import Dataset, Membership, Role
from oracle_ui.datasets.store import Pool
from oracle_ui.insights import probing
from oracle_ui.insights.dashboard import Dashboard
from oracle_ui.insights.models import Finding
from oracle_ui.jobs.models import Job
from oracle_ui.outputs.models import Release
from oracle_ui.outputs.releases import report_of, store
from oracle_ui.records.labels import Labels, newest_array
from oracle_ui.records.relabeling import take_snapshot
from oracle_ui.turns import one_moment


def freeze(job: Job) -> None:
    while release := Release.objects.pending().filter(id=job.target).first():
        with one_moment():
            dataset = Dataset.objects.get(id=release.dataset_id)
            member = Membership(dataset=dataset, user=release.created_by, role=Role.ADMIN)
            dashboard = _dashboard_now(member)
            report = report_of(dashboard)
            records_read = dashboard.setup.pool.version
        with job.step(1), locked(job.dataset):
            if Pool.of(dataset).version != records_read:
                continue  # records were erased meanwhile, and the report may quote them
            if any(dashboard.labels.counts.values()):
                store(release, dashboard.labels, report)
            else:
                release.delete()
                log(member, "dropped", f"the release {release}, since no record had a label")


def _dashboard_now(member: Membership) -> Dashboard:
    """Return a dashboard that waits for no other job."""
    dataset = member.dataset
    snapshot, array = newest_array(dataset)
    if not (snapshot and snapshot.reflects(dataset)):
        snapshot, array = take_snapshot(dataset, array[:0])
    dashboard = Dashboard(member)
    dashboard.labels = Labels(array, {label.position: label for label in dashboard.setup.current_labels}, snapshot)
    dashboard.influences = Finding(content=probing.influences(dashboard.setup, 0))
    return dashboard
