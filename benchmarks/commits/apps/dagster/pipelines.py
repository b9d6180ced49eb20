"""The assets, job, schedule and sensor that Dagster shows."""

import dagster as dg

regions = dg.DynamicPartitionsDefinition(name="regions")


@dg.asset
def orders() -> list[int]:
    return [120, 80, 45]


@dg.asset
def revenue(orders: list[int]) -> int:
    return sum(orders)


@dg.asset(partitions_def=regions)
def regional_report() -> None:
    """One report for each region."""


@dg.op(config_schema={"limit": dg.Field(int, default_value=10)})
def remind(context: dg.OpExecutionContext) -> None:
    context.log.info(f"Reminded {context.op_config['limit']} customers")


@dg.job
def send_reminders() -> None:
    remind()


@dg.sensor(job=send_reminders)
def overdue_invoices() -> dg.SkipReason:
    return dg.SkipReason("Nothing is overdue")


nightly = dg.ScheduleDefinition(name="nightly", job=send_reminders, cron_schedule="0 2 * * *")

defs = dg.Definitions(
    assets=[orders, revenue, regional_report],
    jobs=[send_reminders],
    schedules=[nightly],
    sensors=[overdue_invoices],
)

if __name__ == "__main__":
    instance = dg.DagsterInstance.get()
    instance.add_dynamic_partitions("regions", ["north", "south"])
    send_reminders.execute_in_process(instance=instance)
    dg.materialize([orders, revenue], instance=instance)
