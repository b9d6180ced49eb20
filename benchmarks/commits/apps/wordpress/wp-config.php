<?php
// Settings for one run. The environment names its folder and its address.

define('DB_HOST', 'localhost:' . getenv('BLOG_DATA') . '/db.sock');
define('DB_NAME', 'blog');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', getenv('BLOG_URL'));
define('WP_SITEURL', getenv('BLOG_URL'));
$table_prefix = 'wp_';

// No update checks, news or mail.
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
define('DISABLE_WP_CRON', true);

require_once ABSPATH . 'wp-includes/plugin.php';
add_filter('pre_wp_mail', '__return_true');
add_filter('wp_resource_hints', '__return_empty_array');
// Every 15 seconds, the shortest usual interval, so that heartbeats fall among the steps.
add_filter('heartbeat_settings', fn($settings) => ['interval' => 15] + $settings);

require_once ABSPATH . 'wp-settings.php';

// Emoji would come from WordPress's own servers.
remove_action('wp_head', 'print_emoji_detection_script', 7);
add_action('admin_init', fn() => remove_action('admin_print_scripts', 'print_emoji_detection_script'));
