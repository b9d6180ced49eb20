from pilothouse.cli.main import main

raise SystemExit(main())
