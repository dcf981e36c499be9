package policy

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	_ "time/tzdata" // a condition on office hours must work in a bare container

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"

	"github.com/rfbgate/rfbgate/internal/strictyaml"
)

const (
	// maxCost bounds one evaluation, during which the agent's input is held.
	// A comparison costs about 2, and a regular expression over a long dialog a few thousand.
	maxCost = 100_000
	// maxExpressionLength is several screens of text.
	maxExpressionLength = 10_000

	nowVariable = "now"
)

// environment is built when the first condition needs it.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		ext.Strings(), cel.CrossTypeNumericComparisons(true), cel.ParserExpressionSizeLimit(maxExpressionLength),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
		cel.Variable(nowVariable, cel.TimestampType),
	}
	for name, fact := range fields {
		options = append(options, cel.Variable(name, celType(fact.sample())))
	}
	return cel.NewEnv(options...)
})

func celType(sample any) *cel.Type {
	switch sample.(type) {
	case bool:
		return cel.BoolType
	case int:
		return cel.IntType
	case float64:
		return cel.DoubleType
	case []string:
		return cel.ListType(cel.StringType)
	}
	return cel.StringType
}

// expression is a type-checked CEL condition.
type expression struct{ program cel.Program }

func compileExpression(source string) (*expression, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		return nil, describeIssue(issues.Errors()[0])
	}
	if !checked.OutputType().IsExactType(cel.BoolType) {
		return nil, fmt.Errorf("the condition gives %s, expected true or false", checked.OutputType())
	}
	if err := checkChoices(checked.NativeRep()); err != nil {
		return nil, fmt.Errorf("in the condition: %w", err)
	}
	program, err := env.Program(checked, cel.CostLimit(maxCost), cel.EvalOptions(cel.OptOptimize))
	if err != nil {
		return nil, fmt.Errorf("in the condition: %w", err)
	}
	return &expression{program}, nil
}

// describeIssue places a mistake within the condition, whose own place in the file is already given.
func describeIssue(issue *cel.Error) error {
	place := fmt.Sprintf("character %d", issue.Location.Column()+1)
	if line := issue.Location.Line(); line > 1 {
		place = fmt.Sprintf("line %d, %s", line, place)
	} else if line < 1 {
		return fmt.Errorf("in the condition: %s", issue.Message)
	}
	return fmt.Errorf("in the condition, at %s: %s", place, issue.Message)
}

// checkChoices finds comparisons that are well typed but can never hold, such
// as risk.operation == "sned".
func checkChoices(checked *ast.AST) error {
	for _, node := range ast.MatchDescendants(ast.NavigateAST(checked), ast.KindMatcher(ast.CallKind)) {
		call := node.AsCall()
		if !slices.Contains([]string{operators.Equals, operators.NotEquals, operators.In}, call.FunctionName()) {
			continue
		}
		for side, operand := range call.Args() {
			choices, other := fields[operand.AsIdent()].choices, call.Args()[1-side]
			for _, compared := range slices.Concat([]ast.Expr{other}, other.AsList().Elements()) {
				text, isText := compared.AsLiteral().(types.String)
				if !isText || choices == nil || text == "" || slices.Contains(choices, string(text)) {
					continue
				}
				if near := strictyaml.Nearest(string(text), choices); near != "" {
					return fmt.Errorf("%s is never %q; did you mean %q?", operand.AsIdent(), text, near)
				}
				return fmt.Errorf("%s is never %.60q, expected one of: %s", operand.AsIdent(), text, strings.Join(choices, ", "))
			}
		}
	}
	return nil
}

func (e *expression) holds(request *Request) (bool, error) {
	result, _, err := e.program.Eval(variables{request})
	return result == types.True, err
}

// variables reads only the fields that a condition asks for.
type variables struct{ request *Request }

func (v variables) ResolveName(name string) (any, bool) {
	if fact, known := fields[name]; known {
		return fact.read(v.request), true
	}
	return v.request.Time, name == nowVariable
}

func (variables) Parent() cel.Activation { return nil }
