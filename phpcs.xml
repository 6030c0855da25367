<?xml version="1.0"?>
<ruleset name="taskpool">
    <description>PSR-12, with strict types and type declarations outside the tests. Run by scripts/lint.</description>
    <arg name="extensions" value="php,inc/php,phpt/php"/>

    <rule ref="PSR12"/>
    <rule ref="Generic.PHP.RequireStrictTypes">
        <exclude-pattern>*/tests/*</exclude-pattern>
        <exclude-pattern>*.stub.php</exclude-pattern>
    </rule>
    <rule ref="./scripts/lib/phpcs/TaskPool/Sniffs/Types/DeclarationsSniff.php">
        <exclude-pattern>*/tests/*</exclude-pattern>
    </rule>

    <!-- A test, an example or a benchmark is one file that both declares and runs. The stub is one file too. -->
    <rule ref="PSR1.Files.SideEffects">
        <exclude-pattern>*/(tests|examples|benchmarks)/*</exclude-pattern>
    </rule>
    <rule ref="PSR1.Classes.ClassDeclaration">
        <exclude-pattern>*/(tests|examples|benchmarks)/*</exclude-pattern>
        <exclude-pattern>*.stub.php</exclude-pattern>
    </rule>
    <!-- The code of a .phpt is not at the top of its file. -->
    <rule ref="PSR12.Files.FileHeader">
        <exclude-pattern>*.phpt</exclude-pattern>
    </rule>
</ruleset>
