install-taskpool-command:
	@echo "Installing the taskpool command: $(INSTALL_ROOT)$(prefix)/bin/"
	@$(mkinstalldirs) "$(INSTALL_ROOT)$(prefix)/bin" "$(INSTALL_ROOT)$(prefix)/share/taskpool"
	@cp -R "$(srcdir)/lib/." "$(srcdir)/src/taskpool.stub.php" "$(INSTALL_ROOT)$(prefix)/share/taskpool/"
	@$(INSTALL) -m 755 "$(srcdir)/bin/taskpool" "$(INSTALL_ROOT)$(prefix)/bin/taskpool"

install: install-taskpool-command

# `make test` drops the modules that php.ini loads. OPcache's memory protection is per process, so threads trip it.
PHP_TEST_SHARED_EXTENSIONS += `sh "$(srcdir)/scripts/lib/php-modules" "$(EXTENSION_DIR)"` -d opcache.protect_memory=0

taskpool-no-retries:
	@sh "$(srcdir)/scripts/lib/forbid-retries" "$(top_srcdir)/run-tests.php"

test: taskpool-no-retries

.PHONY: install-taskpool-command taskpool-no-retries
