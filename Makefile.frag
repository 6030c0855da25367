install-taskpool-command:
	@echo "Installing the taskpool command: $(INSTALL_ROOT)$(prefix)/bin/"
	@$(mkinstalldirs) "$(INSTALL_ROOT)$(prefix)/bin" "$(INSTALL_ROOT)$(prefix)/share/taskpool"
	@cp -R "$(srcdir)/lib/." "$(srcdir)/src/taskpool.stub.php" "$(INSTALL_ROOT)$(prefix)/share/taskpool/"
	@$(INSTALL) -m 755 "$(srcdir)/bin/taskpool" "$(INSTALL_ROOT)$(prefix)/bin/taskpool"

install: install-taskpool-command

.PHONY: install-taskpool-command
