// The plan that the owner has just made or approved in this page. It is brought into view when it shows in that state.
import { signal } from "@preact/signals";
import type { Plan } from "../../generated/protocol";

export const spotlight = signal<Pick<Plan, "id" | "state"> | null>(null);
