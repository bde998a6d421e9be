#!/usr/bin/env bash
exec ../common/run "$@"
