// The folders that tasks may work in.
import { call, projects } from "../../state/host";
import { Path } from "../../ui/Facts";
import { Icon } from "../../ui/Icon";
import { AddingSection, Remove, Rows } from "../../ui/Lists";
import { AddProject } from "../compose/AddProject";

export function Projects() {
  return (
    <AddingSection title="Projects" add="Add project" form={(close) => <AddProject onAdded={close} />}>
      <Rows none="None yet. Add a folder or repository to let tasks work in it.">
        {(projects.value ?? []).map(({ path, name }) => (
          <li key={path} class="row">
            <Icon name="folder" />
            <span class="row-body">
              <span class="row-title">{name}</span>
              <span class="hint">
                <Path path={path} />
              </span>
            </span>
            <Remove verb="Remove" deed={`Remove ${name} from the list`} act={() => call("project.remove", { path })}>
              Its files, and the tasks that work in it, stay as they are.
            </Remove>
          </li>
        ))}
      </Rows>
    </AddingSection>
  );
}
