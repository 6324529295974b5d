from fanlight_train.cli import main

raise SystemExit(main())
