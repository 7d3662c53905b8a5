"""What several test files share: made-up footage, data sets, workspaces and servers."""
