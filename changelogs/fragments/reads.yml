---
bugfixes:
  - A task that runs just after a failed creation was retried no longer creates the instance once more where AWS's list lags.
