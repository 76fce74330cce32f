// A question's choices as buttons.
import { Button } from "./Button";

interface Props {
  choices: string[];
  /** The first stands out. That is for Palfrey's own questions, since an agent's order means nothing. */
  leading?: boolean;
  disabled: boolean;
  onAnswer: (choice: string) => void;
}

export function Answers({ choices, leading, disabled, onAnswer }: Props) {
  return (
    <div class="choices">
      {choices.map((choice, index) => (
        <Button
          key={index}
          look={leading && index === 0 ? "primary" : undefined}
          disabled={disabled}
          onClick={() => onAnswer(choice)}
        >
          {choice}
        </Button>
      ))}
    </div>
  );
}
