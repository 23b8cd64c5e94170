package dev.headrace.cli.cluster;

import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Spelling;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.report.SettingList;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "get",
        description = {
            "Show settings, and where each value comes from.",
            "Those of the scope 'node' are the ones of the node that answers."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  headrace cluster get", "  headrace cluster get log.retention.ms num.partitions"})
final class GetSettings extends ApiCommand {
    @Parameters(paramLabel = "KEY", arity = "0..*", description = "Default: all of them.")
    private List<String> keys = new ArrayList<>();

    GetSettings(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(HttpApi api) {
        SettingList all = api.get("/cluster/settings", SettingList.class).value();
        List<SettingList.Entry> chosen = keys.isEmpty()
                ? all.settings()
                : keys.stream().map(key -> find(all.settings(), key)).toList();
        if (json) {
            Json.print(terminal, new SettingList(all.answeredBy(), chosen));
            return;
        }
        var table = new Table("SETTING", "VALUE", "SCOPE", "SOURCE");
        for (SettingList.Entry entry : chosen) {
            String otherName = entry.givenAs().equals(entry.name()) ? "" : " (" + entry.givenAs() + ")";
            table.add(entry.name(), entry.value(), entry.scope(), entry.source() + otherName);
        }
        table.print(terminal);
    }

    private static SettingList.Entry find(List<SettingList.Entry> all, String key) {
        for (SettingList.Entry entry : all) {
            if (entry.name().equals(key)) {
                return entry;
            }
        }
        throw unknown(key, all.stream().map(SettingList.Entry::name).toList());
    }

    static Failure unknown(String key, List<String> known) {
        return Failure.of("There is no setting " + Text.quote(key) + ". "
                + Spelling.nearest(key, known)
                        .map(name -> "Did you mean " + name + "?")
                        .orElse("See 'headrace cluster get'."));
    }
}
