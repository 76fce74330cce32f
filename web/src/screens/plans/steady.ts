// Keeps a tap that was aimed at one plan from landing on another that has just taken its place.
import { useEffect, useState } from "preact/hooks";
import type { Plan } from "../../generated/protocol";

/** Longer than a double tap, and than a finger takes to come down. */
const SETTLING_MS = 700;

/** False for a moment after the plans first show or change. `around` stands for whatever else can move them. */
export function useSteady(plans: Plan[], around: unknown): boolean {
  const layout = JSON.stringify([around, plans.map(({ presented, steps }) => [presented, steps.length])]);
  const [settled, setSettled] = useState<string | null>(null);
  useEffect(() => {
    const timer = setTimeout(setSettled, SETTLING_MS, layout);
    return () => {
      clearTimeout(timer);
    };
  }, [layout]);
  return settled === layout;
}
