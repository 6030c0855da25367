<?xml version="1.0"?>
<ruleset name="taskpool">
    <description>PSR-12, with strict types and type declarations outside the tests. Run by scripts/lint.</description>
    <arg name="extensions" value="php,inc/php,phpt/php"/>

    <rule ref="PSR12"/>
    <rule ref="Generic.PHP.RequireStrictTypes">
        <exclude-pattern>*/(tests|fuzzy-tests/support)/*</exclude-pattern>
        <exclude-pattern>*.stub.php</exclude-pattern>
    </rule>
    <rule ref="./scripts/lib/phpcs/TaskPool/Sniffs/Types/DeclarationsSniff.php">
        <exclude-pattern>*/tests/*</exclude-pattern>
    </rule>

    <!-- A test, an example, a benchmark or a linter is one file that both declares and runs. The stub is one file too. -->
    <rule ref="PSR1.Files.SideEffects">
        <exclude-pattern>*/(tests|examples|benchmarks)/*</exclude-pattern>
        <exclude-pattern>*/scripts/lib/check-layers.php</exclude-pattern>
    </rule>
    <rule ref="PSR1.Classes.ClassDeclaration">
        <exclude-pattern>*/(tests|examples|benchmarks)/*</exclude-pattern>
        <exclude-pattern>*.stub.php</exclude-pattern>
    </rule>
    <!-- In the stub, an empty body stays on its declaration's line. -->
    <rule ref="Squiz.Functions.MultiLineFunctionDeclaration.BraceOnSameLine">
        <exclude-pattern>*.stub.php</exclude-pattern>
    </rule>
    <rule ref="Squiz.WhiteSpace.ScopeClosingBrace.ContentBefore">
        <exclude-pattern>*.stub.php</exclude-pattern>
    </rule>
    <rule ref="PSR2.Classes.ClassDeclaration.OpenBraceNewLine">
        <exclude-pattern>*.stub.php</exclude-pattern>
    </rule>
    <!-- PHP names the methods of a stream wrapper. -->
    <rule ref="PSR1.Methods.CamelCapsMethodName">
        <exclude-pattern>*/tests/*</exclude-pattern>
    </rule>
    <!-- phpcs 3.7 misreads typed constants, property hooks, the pipe operator and private(set). -->
    <rule ref="Generic.NamingConventions.UpperCaseConstantName">
        <exclude-pattern>*/tests/versions/*</exclude-pattern>
    </rule>
    <rule ref="PSR2.Classes.PropertyDeclaration">
        <exclude-pattern>*/tests/versions/*</exclude-pattern>
    </rule>
    <rule ref="PSR12.Operators.OperatorSpacing">
        <exclude-pattern>*/tests/versions/*</exclude-pattern>
    </rule>
    <rule ref="Squiz.WhiteSpace.ScopeKeywordSpacing">
        <exclude-pattern>*/tests/versions/*</exclude-pattern>
    </rule>
    <!-- The code of a .phpt is not at the top of its file. -->
    <rule ref="PSR12.Files.FileHeader">
        <exclude-pattern>*.phpt</exclude-pattern>
    </rule>
</ruleset>
