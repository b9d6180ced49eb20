"""Who may do what: the policy, the grants, and the requests that wait for a person."""
