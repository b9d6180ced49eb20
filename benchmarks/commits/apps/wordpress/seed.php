<?php
// Installs the blog in German, with its first posts, comments and users.

define('WP_INSTALLING', true);
require getenv('BLOG_SITE') . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

// In place of the sample content, whose links and first comment point to other sites.
function wp_install_defaults($user) {
    wp_insert_term('Allgemein', 'category');
}

wp_install('Hafenblatt', 'redaktion', 'redaktion@example.test', false, '', 'made-up-password');
switch_theme('twentytwentyone');
update_option('WPLANG', 'de_DE');
update_option('show_avatars', 0);
update_option('ping_sites', '');
update_option('permalink_structure', '');
// The editor's welcome guide loads pictures from WordPress's own servers.
update_user_meta(1, 'wp_persisted_preferences', [
    'core/edit-post' => ['welcomeGuide' => false],
    '_modified' => gmdate('c'),
]);

$titles = ['Neue Fähre', 'Hafenfest im Juni', 'Sturmwarnung', 'Fischmarkt zieht um', 'Alter Kran'];
foreach ($titles as $index => $title) {
    wp_insert_post([
        'import_id' => 101 + $index,
        'post_title' => $title,
        'post_content' => '<!-- wp:paragraph --><p>Mehr dazu in Kürze.</p><!-- /wp:paragraph -->',
        'post_status' => 'publish',
        'post_author' => 1,
        'post_date' => '2025-03-1' . $index . ' 09:00:00',
        'tags_input' => ['Hafen', 'Verkehr'],
    ]);
}
foreach (['Jonas', 'Mara', 'Piet'] as $name) {
    wp_insert_comment([
        'comment_post_ID' => 101,
        'comment_author' => $name,
        'comment_content' => 'Wann fährt sie zum ersten Mal?',
        'comment_approved' => 0,
    ]);
    wp_create_user(strtolower($name), 'made-up-password', strtolower($name) . '@example.test');
}
