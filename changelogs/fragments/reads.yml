---
bugfixes:
  - >-
    A task that runs just after a failed creation was retried no longer creates the instance once more where AWS's list
    of instances lags.
security_fixes:
  - >-
    A copy of a NoEcho default is masked in the diff also where the old template begins with a byte-order mark that AWS
    gives back as a question mark.
