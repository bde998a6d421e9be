---
major_changes:
  - >-
    ``regions: enabled`` deploys to each account's enabled regions, and ``exclude_regions`` leaves some out.
    ``bootstrap_account_management`` turns on the trusted access that this needs.
  - >-
    One variables file holds sets of several regions, with one name in two too. ``export_regions``, ``drift_regions``,
    ``report_regions`` and the inventory's ``regions`` and ``vars_file`` say whose sets to read.
minor_changes:
  - A plan has a problem where a listed opt-in region is not enabled. That needs ``account:ListRegions``.
  - A move takes one stack at a time until one has arrived.
  - The sandbox serves ``account:ListRegions``, and has the control ``set_region``.
bugfixes:
  - "``drift`` and ``report`` cover each set of their variables file in its own region."
  - The export's policy has ``organizations:ListDelegatedAdministrators``, which its warning needs.
