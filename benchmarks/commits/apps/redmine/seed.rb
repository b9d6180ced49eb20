# Creates the database in Japanese, with a project, its members and its first tickets.

ActiveRecord::Migration.verbose = false
ActiveRecord::Base.connection.migration_context.migrate
ActiveRecord::Base.descendants.each(&:reset_column_information)
Redmine::DefaultData::Loader.load('ja')

Setting.default_language = 'ja'
Setting.force_default_language_for_anonymous = '1'
Setting.force_default_language_for_loggedin = '1'
Setting.login_required = '1'
Setting.gravatar_enabled = '0'
Setting.notified_events = []

admin = User.find_by_login('admin')
admin.update!(password: 'made-up-password', must_change_passwd: false)
User.current = admin

project = Project.create!(name: '倉庫システム', identifier: 'souko')
members = [%w[sato 花子 佐藤], %w[suzuki 太郎 鈴木], %w[tanaka 次郎 田中]].map do |login, first, last|
  User.create!(login: login, firstname: first, lastname: last, mail: "#{login}@example.test")
end
[admin, members.first].each do |user|
  Member.create!(project: project, principal: user, roles: [Role.givable.first])
end

%w[在庫数が合わない 請求書の誤字 検索が遅い ラベルを印刷できない 入荷予定の表示 棚卸しの手順].each do |subject|
  Issue.create!(project: project, tracker: Tracker.first, author: admin, subject: subject)
end
