#!/bin/sh
# Starts MariaDB on a socket in the working folder, fills it, and serves the blog at the address $1.
set -e
PATH=$PATH:/usr/sbin

database="--no-defaults --datadir=$PWD/db --user=$(id -un) --innodb-log-file-size=8M"
mariadb-install-db $database --auth-root-authentication-method=normal --skip-test-db
mariadbd $database --socket="$PWD/db.sock" --skip-networking &
until mariadb --no-defaults --socket=db.sock --user=root --execute 'CREATE DATABASE blog'; do
    kill -0 $!
    sleep 0.2
done

php "$(dirname "$0")/seed.php"
PHP_CLI_SERVER_WORKERS=4 exec php -d opcache.enable_cli=1 -S "$1" -t "$BLOG_SITE"
